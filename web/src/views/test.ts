// Test: a solution's verdict, its shrunk input and the likely cause.

import { strToU8, zipSync } from "fflate";
import wrongRobot from "../../../examples/robot.py?raw";
import { fillProblems } from "../catalogue.ts";
import { block, byId, download, make } from "../dom.ts";
import type { Verdict } from "../protocol.ts";
import { load, remember, save } from "../storage.ts";
import { Task } from "../task.ts";

const menu = byId<HTMLSelectElement>("tested");
const language = byId<HTMLSelectElement>("language");
const solution = byId<HTMLTextAreaElement>("solution");
const verdict = byId("verdict");
const task = new Task(byId("test-status"));

const draftKey = (): string => `solution ${menu.value} ${language.value}`;

function showDraft(): void {
  const runsHere = language.value === "py" || language.value === "js";
  byId("solution-label").hidden = !runsHere;
  byId("run-tests").hidden = !runsHere;
  byId("elsewhere").hidden = runsHere;
  byId("command").textContent = `fewest test ${menu.value} Main.${language.value}`;
  solution.value = load(draftKey()) ?? "";
  task.clear();
  verdict.replaceChildren();
}

function showVerdict(found: Verdict): void {
  const part = (title: string, content?: HTMLElement): HTMLElement[] =>
    content ? [make("div", {}, make("h2", {}, title), content)] : [];
  const text = (title: string, content?: string): HTMLElement[] =>
    part(title, content === undefined ? undefined : block(content.trimEnd()));
  const outputs = [...text("Your output", found.yours), ...text("A right output", found.right)];
  verdict.replaceChildren(
    make(
      "p",
      { className: `headline ${found.verdict === "accepted" ? "accepted" : "rejected"}` },
      found.headline,
    ),
    ...part(
      "Likely cause",
      found.cause ? make("p", { className: "cause" }, found.cause) : undefined,
    ),
    ...text("The input, shrunk", found.input),
    ...(outputs.length > 0 ? [make("div", { className: "fields" }, ...outputs)] : []),
    ...text("Errors", found.stderr || undefined),
    ...text("The plan", found.explanation || undefined),
  );
}

async function test(): Promise<void> {
  verdict.replaceChildren();
  const chosen = language.value === "py" ? "py" : "js";
  const found = await task.run("test", {
    problem: menu.value,
    language: chosen,
    source: solution.value,
  });
  if (found) showVerdict(found);
}

async function downloadSuite(): Promise<void> {
  const problem = menu.value;
  const files = await task.run("suite", { problem });
  if (!files) return;
  const entries = Object.entries(files).map(([path, text]) => [path, strToU8(text)]);
  download(
    `tests-${problem.replace("/", "-")}.zip`,
    zipSync(Object.fromEntries(entries), { level: 1 }),
  );
}

fillProblems(menu);
remember(language);
verdict.className = "stack";
menu.onchange = showDraft;
language.onchange = showDraft;
solution.oninput = () => {
  for (const { id, value } of [menu, language]) save(id, value);
  save(draftKey(), solution.value);
};
byId("run-tests").onclick = test;
byId("download-suite").onclick = downloadSuite;
// The example replaces a draft only once it is edited.
byId("example-solution").onclick = () => {
  [menu.value, language.value] = ["1726", "py"];
  showDraft();
  solution.value = wrongRobot;
  void test();
};
showDraft();
