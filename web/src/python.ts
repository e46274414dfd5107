// Runs a Python solution in Pyodide, which is served with the site and loaded on first use.

import type { PyodideInterface } from "pyodide";
import type { Program } from "./protocol.ts";
import runner from "./runner.py?raw";

let loading: Promise<PyodideInterface> | undefined;

async function load(base: string): Promise<PyodideInterface> {
  const indexURL = new URL("pyodide/", base).href;
  const { loadPyodide }: typeof import("pyodide") = await import(
    /* @vite-ignore */ `${indexURL}pyodide.mjs`
  );
  const python = await loadPyodide({ indexURL });
  python.runPython(runner);
  return python;
}

/** The program, or its syntax error. */
export async function compilePython(source: string, base: string): Promise<Program | string> {
  loading ??= load(base);
  const { globals } = await loading;
  const [check, run] = [globals.get("check"), globals.get("run")];
  return check(source) ?? ((input, maxOutput) => JSON.parse(run(source, input, maxOutput)));
}
