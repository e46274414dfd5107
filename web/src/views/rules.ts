// Rules: an editor for the examples, with errors at their place, and `solve` and `explore`.

import { block, byId, make } from "../dom.ts";
import { Editor } from "../editor.ts";
import { Engine } from "../engine.ts";
import { type Shared, share } from "../link.ts";
import type { RulesQuestion } from "../protocol.ts";
import { planStepper } from "../stepper.ts";
import { load, remember, save } from "../storage.ts";
import { Task } from "../task.ts";

const CHECK_DELAY_MS = 250;
const LINKED = "from a link";
const FILES = import.meta.glob<string>("../../../examples/*.few", {
  query: "?raw",
  import: "default",
  eager: true,
});
const EXAMPLES = new Map(
  Object.entries(FILES).map(([path, text]) => [path.replace(/.*\/|\.few$/g, ""), text]),
);
/** Something to solve, for the examples that start solved or have no default. */
const PRESETS: Record<string, Partial<RulesQuestion>> = {
  cube: { after: "turn R 1, turn U 2, turn F 3, turn L 1, turn D 1" },
  "pocket-cube": { after: "turn R 1, turn U 2, turn F 3, turn R 2, turn U 1, turn F 1" },
  dslr: { from: "1234", to: "3412" },
  "keys-and-doors": { parameters: { grid: "0.#.1\n..A.#\na.#.." } },
  marbles: {
    parameters: { grid: "#######\n#...RB#\n#.#####\n#.....#\n#####.#\n#O....#\n#######" },
  },
  mirrors: { parameters: { grid: "C..*.\n.*...\n...*C" } },
  pancake: { parameters: { n: "8" }, from: "[3, 6, 0, 7, 2, 5, 1, 4]" },
  "pancake-gaps": { from: "[3, 6, 9, 0, 7, 2, 8, 5, 1, 4]" },
  robot: { parameters: { floor: "[[0, 0, 0], [1, 1, 0]]", from: "[0, 0, 1]", to: "[1, 2, 3]" } },
  "sliding-tiles": { parameters: { tiles: "[8, 6, 7, 2, 5, 4, 3, 0, 1]" } },
  tour: { parameters: { costs: "0 4 9 5\n4 0 3 8\n9 3 0 2\n5 8 2 0" } },
};

const menu = byId<HTMLSelectElement>("example");
const from = byId<HTMLInputElement>("from");
const to = byId<HTMLInputElement>("to");
const after = byId<HTMLInputElement>("after");
const input = byId<HTMLTextAreaElement>("rules-input");
const result = byId("result");
const task = new Task(byId("rules-status"));
const checker = new Engine();
const editor = new Editor(byId("editor"), edited);
let parameters: Record<string, string> = {};
let shownNames = "";
let timer: number | undefined;

function question(): RulesQuestion {
  return {
    rules: editor.text,
    parameters,
    from: from.value,
    to: to.value,
    after: after.value,
    input: input.value,
  };
}

function original(name: string): RulesQuestion {
  return structuredClone({
    rules: EXAMPLES.get(name) ?? "",
    parameters: {},
    from: "",
    to: "",
    after: "",
    input: "",
    ...PRESETS[name],
  });
}

function show(draft: RulesQuestion): void {
  [from.value, to.value] = [draft.from, draft.to];
  [after.value, input.value] = [draft.after, draft.input];
  [parameters, shownNames] = [draft.parameters, ""];
  byId("parameters").replaceChildren();
  task.clear();
  result.replaceChildren();
  editor.text = draft.rules;
}

function edited(): void {
  // An example that is as it came is not kept, so that it follows later versions of the page.
  const isOriginal = JSON.stringify(question()) === JSON.stringify(original(menu.value));
  save(`rules ${menu.value}`, isOriginal ? null : question());
  clearTimeout(timer);
  timer = window.setTimeout(check, CHECK_DELAY_MS);
}

function parameterField(name: string): HTMLElement {
  const value = Object.hasOwn(parameters, name) ? (parameters[name] ?? "") : "";
  const field = make("textarea", {
    value,
    rows: value.split("\n").length,
    placeholder: "as in the rules",
    spellcheck: false,
    wrap: "off",
  });
  field.oninput = () => {
    parameters = { ...parameters, [name]: field.value };
    field.rows = field.value.split("\n").length;
    edited();
  };
  return make("label", {}, make("code", {}, `--set ${name}`), field);
}

async function check(): Promise<void> {
  const asked = question();
  const { value, error: failure } = await checker.ask("check", asked);
  if ((!value && !failure) || asked.rules !== editor.text) return;
  const error = value?.error ?? failure ?? "";
  editor.markError(error);
  Object.assign(byId("rules-error"), { textContent: error, hidden: !error });
  if (!value?.parameters) return;
  byId("rules-input-label").hidden = !value.hasInputs;
  if (shownNames !== value.parameters.join()) {
    shownNames = value.parameters.join();
    byId("parameters").replaceChildren(...value.parameters.map(parameterField));
  }
}

async function solve(): Promise<void> {
  result.replaceChildren();
  const found = await task.run("solve", question());
  if (!found) return;
  result.append(
    block(found.text.trimEnd(), "wrapped"),
    ...(found.steps.length > 0 ? [planStepper(found.steps)] : []),
  );
}

async function explore(): Promise<void> {
  result.replaceChildren();
  const found = await task.run("explore", question());
  if (!found) return;
  const src = `data:image/svg+xml,${encodeURIComponent(found.chart)}`;
  result.append(
    make("img", { src, className: "chart", alt: "The number of states at each distance" }),
    block(found.text.trimEnd()),
  );
}

export function open(shared: Shared): void {
  if (!("rules" in shared)) return;
  menu.value = LINKED;
  save(menu.id, LINKED);
  show(shared);
  void solve();
}

const showChosen = (): void => show(load(`rules ${menu.value}`) ?? original(menu.value));

menu.append(...[...EXAMPLES.keys(), "your own", LINKED].map((name) => new Option(name)));
menu.value = "sliding-tiles";
remember(menu);
result.className = "stack";
menu.onchange = showChosen;
for (const field of [from, to, after, input]) field.oninput = edited;
byId("restore").onclick = () =>
  confirm("Discard your changes to these rules?") && show(original(menu.value));
byId("share-rules").onclick = () => share(question(), byId("share-rules"));
byId("solve").onclick = solve;
byId("explore").onclick = explore;
showChosen();
