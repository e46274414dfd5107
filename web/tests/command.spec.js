// The page's WebAssembly, which has 32-bit addresses, against the command that FEWEST_BINARY names.
// With FEWEST_FULL=1 it compares every problem's suite, which takes ten minutes or more.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { answer, initSync } from "../generated/rules.js";

const USUAL_SUITES = ["9019", "1726", "14940", "1753"];

globalThis.fewestHost = { progress() {} };
initSync({ module: readFileSync("generated/rules_bg.wasm") });

function ask(request) {
  const { value, error } = JSON.parse(answer(JSON.stringify(request)));
  expect(error).toBeUndefined();
  return value;
}

function command(words, input) {
  const binary = process.env.FEWEST_BINARY ?? "../target/debug/fewest";
  return execFileSync(binary, words, {
    input,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    stdio: "pipe",
  });
}

for (const { problem } of ask({ kind: "problems" })) {
  test(`${problem} has the command's inputs and outputs`, () => {
    for (const size of ["small", "max"]) {
      const input = ask({ kind: "generate", problem, seed: 7, size });
      expect(input === command(["generate", problem, "--seed", "7", "--size", size]), size).toBe(
        true,
      );
      expect(
        ask({ kind: "judge", problem, input }) === command(["judge", problem], input),
        size,
      ).toBe(true);
      if (size === "small") ask({ kind: "explain", problem, input });
    }
  });

  test(`${problem} has the command's suite`, () => {
    test.skip(
      process.env.FEWEST_FULL !== "1" && !USUAL_SUITES.includes(problem),
      "set FEWEST_FULL=1",
    );
    test.setTimeout(0);
    const folder = mkdtempSync(join(tmpdir(), "fewest-"));
    try {
      command(["package", problem, "-o", join(folder, "tests")]);
      const files = ask({ kind: "suite", problem });
      const names = readdirSync(join(folder, "tests"), { recursive: true }).filter((name) =>
        name.includes("."),
      );
      expect(Object.keys(files).sort()).toEqual(names.sort());
      expect(
        names.filter((name) => files[name] !== readFileSync(join(folder, "tests", name), "utf8")),
      ).toEqual([]);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
}
