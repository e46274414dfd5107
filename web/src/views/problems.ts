// Problems: a statement, the output for an input, and how the search finds it.

import { Board, shape } from "../board.ts";
import { fillProblems } from "../catalogue.ts";
import { block, byId, make, notify } from "../dom.ts";
import { type Shared, share } from "../link.ts";
import type { Spread, Step } from "../protocol.ts";
import { planStepper, stepper } from "../stepper.ts";
import { load, save } from "../storage.ts";
import { Task } from "../task.ts";

/** The cells of a board with a longer side than this are too small for their symbols. */
const MAX_LABELLED_SIDE = 30;

const menu = byId<HTMLSelectElement>("problem");
const input = byId<HTMLTextAreaElement>("input");
const task = new Task(byId("problems-status"));
const board = new Board(byId("spread-board"));
let sample = "";

function hideResults(): void {
  for (const id of ["answer", "spread", "plan"]) byId(id).hidden = true;
}

async function showProblem(given?: string): Promise<void> {
  hideResults();
  const problem = menu.value;
  const statement = await task.run("statement", { problem });
  if (!statement) return;
  sample = statement.sample;
  byId("statement").replaceChildren(...statement.paragraphs.map((text) => make("p", {}, text)));
  input.value = given ?? load(`input ${problem}`) ?? sample;
  await judge();
}

async function judge(): Promise<void> {
  hideResults();
  const question = { problem: menu.value, input: input.value };
  const output = await task.run("judge", question);
  if (output === undefined) return;
  byId("output").replaceChildren(block(output));
  byId("answer").hidden = false;
  const explained = await task.run("explain", question);
  if (explained) explain(explained.steps, explained.spread);
}

function explain(steps: Step[], spread: Spread | null): void {
  const path = steps.flatMap(({ cell }) => (cell ? [cell] : []));
  let [layer, move] = [Number.POSITIVE_INFINITY, path.length];
  const deepest = spread?.costs.reduce((most, cost) => Math.max(most, cost), 0) ?? 0;

  const redraw = (): void => {
    if (!spread) return;
    const { cols, symbols, costs, colours } = spread;
    const isLabelled = Math.max(cols, costs.length / cols) <= MAX_LABELLED_SIDE;
    const pixels = new Uint8Array(4 * costs.length).fill(255);
    const labels: SVGElement[] = [];
    costs.forEach((cost, index) => {
      const share = cost / Math.max(deepest, 1);
      const reached = colours.ramp[Math.round(share * (colours.ramp.length - 1))] ?? colours.wall;
      pixels.set(cost < 0 ? colours.wall : cost > layer ? colours.floor : reached, 4 * index);
      // A digit of the input would be taken for a cost.
      const symbol = symbols[index]?.replace(/^-?\d+$/, "") ?? "";
      if (!isLabelled) return;
      const isReached = cost >= 0 && cost <= layer;
      const fill = cost < 0 ? "#aaa" : isReached && share > 0.5 ? "white" : "#222";
      const place = { x: (index % cols) - 0.28, y: Math.floor(index / cols) - 0.28, fill };
      labels.push(
        shape("text", { ...place, style: "font-size: 0.26px" }, isReached ? String(cost) : symbol),
      );
    });
    board.paint(pixels, cols);
    const walked = layer >= deepest ? path.slice(0, move + 1) : path.slice(0, 1);
    const [first, last] = [walked[0], walked.at(-1)];
    const ends = first && last ? [board.mark(last, "goal"), board.mark(first, "start")] : [];
    board.draw([...board.line(walked), ...ends, ...labels]);
  };

  byId("plan").hidden = steps.length === 0;
  const showMove = (step: number): void => {
    move = step;
    redraw();
  };
  byId("plan-steps").replaceChildren(...(steps.length > 0 ? [planStepper(steps, showMove)] : []));
  byId("spread").hidden = !spread;
  const layers = stepper("Layer", deepest, (step) => {
    layer = step;
    redraw();
    return `up to cost ${step}`;
  });
  const key = "Each cell shows the least cost of getting there. Dark cells are never reached.";
  byId("layers").replaceChildren(layers.element, make("p", { className: "hint" }, key));
  if (spread && !matchMedia("(prefers-reduced-motion)").matches) layers.play();
}

function replaceInput(text: string | undefined): void {
  if (text === undefined) return;
  input.value = text;
  save(`input ${menu.value}`, text);
  void judge();
}

async function generate(size: "small" | "max"): Promise<void> {
  const seed = Math.floor(Math.random() * 2 ** 32);
  replaceInput(await task.run("generate", { problem: menu.value, seed, size }));
}

/** Shows a link's input. It replaces what was typed only once it is edited. */
export function open(shared: Shared): void {
  if (!("problem" in shared)) return;
  if (![...menu.options].some((option) => option.value === shared.problem)) {
    notify("This link names a problem that is not built in.");
    return;
  }
  menu.value = shared.problem;
  void showProblem(shared.input);
}

fillProblems(menu);
menu.onchange = () => showProblem();
input.oninput = () => {
  save(menu.id, menu.value);
  save(`input ${menu.value}`, input.value);
};
byId("judge").onclick = judge;
byId("sample").onclick = () => replaceInput(sample);
byId("generate").onclick = () => generate("small");
byId("generate-largest").onclick = () => generate("max");
byId("share-input").onclick = () =>
  share({ problem: menu.value, input: input.value }, byId("share-input"));
void showProblem();
