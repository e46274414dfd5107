// Map: paint a map or open one, and see its field, its route or a robot's commands follow.

import dungeon from "../../../examples/maps/dungeon.txt?raw";
import { Board, shape } from "../board.ts";
import { byId } from "../dom.ts";
import type { Cell, GridMap } from "../protocol.ts";
import { load, remember, save } from "../storage.ts";
import { Task } from "../task.ts";

/** On a larger map, the brush grows by a cell for each this many of its side. */
const CELLS_PER_BRUSH = 48;
const ARROWS: Record<string, Cell> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

const area = byId("map-board");
const moves = byId<HTMLSelectElement>("moves");
const smooth = byId<HTMLInputElement>("smooth");
const file = byId<HTMLInputElement>("map-file");
const board = new Board(area);
const task = new Task(byId("map-status"));
const reader = new Task(byId("file-status"));
let map: GridMap = { cols: 1, prices: [1], from: [0, 0], to: [0, 0] };
let path: Cell[] = [];
let cursor: Cell = [0, 0];
let isStale = false;
/** The tool of the stroke that is being made, and its last cell. */
let stroke: { tool: string; last: Cell } | undefined;

const chosen = (name: string): string =>
  document.querySelector<HTMLInputElement>(`[name=${name}]:checked`)?.value ?? "";
const rows = (): number => map.prices.length / map.cols;
const index = ([row, col]: Cell): number => row * map.cols + col;

function drawMarks(): void {
  const square = shape("rect", {
    x: cursor[1] - 0.5,
    y: cursor[0] - 0.5,
    width: 1,
    height: 1,
    class: "cursor",
  });
  board.draw([
    ...board.line(path),
    board.mark(map.to, "goal"),
    board.mark(map.from, "start"),
    square,
  ]);
}

/** Draws the map as it is now. Changes that come meanwhile are drawn together afterwards. */
async function redraw(): Promise<void> {
  isStale = task.engine.isBusy;
  if (isStale) return;
  const mode = chosen("mode");
  moves.disabled = mode === "drive";
  smooth.disabled = mode === "drive";
  const { cols, from, to } = map;
  const started = performance.now();
  const drawn = await task.run("draw", {
    cols,
    from,
    to,
    prices: new Float64Array(map.prices),
    mode,
    moves: moves.value,
    smooth: smooth.checked,
  });
  if (drawn) {
    path = drawn.path;
    board.paint(drawn.pixels, cols);
    drawMarks();
    byId("map-result").textContent = drawn.text;
    performance.clearMeasures("redraw");
    performance.measure("redraw", { start: started });
  }
  if (isStale) await redraw();
}

function use(tool: string, cell: Cell): void {
  if (tool === "from" || tool === "to") {
    if (map.prices[index(cell)]) map[tool] = cell;
    return;
  }
  const reach = Math.floor(Math.max(map.cols, rows()) / CELLS_PER_BRUSH / 2);
  const ends = [index(map.from), index(map.to)];
  for (
    let row = Math.max(cell[0] - reach, 0);
    row <= Math.min(cell[0] + reach, rows() - 1);
    row++
  ) {
    for (
      let col = Math.max(cell[1] - reach, 0);
      col <= Math.min(cell[1] + reach, map.cols - 1);
      col++
    ) {
      if (tool !== "0" || !ends.includes(index([row, col])))
        map.prices[index([row, col])] = Number(tool);
    }
  }
}

/** Uses the stroke's tool on each cell up to `end`, since a quick pointer skips cells. */
function extendStroke(end: Cell): void {
  if (!stroke) return;
  const [row, col] = stroke.last;
  const steps = Math.max(Math.abs(end[0] - row), Math.abs(end[1] - col), 1);
  for (let step = 1; step <= steps; step++) {
    use(stroke.tool, [
      Math.round(row + ((end[0] - row) * step) / steps),
      Math.round(col + ((end[1] - col) * step) / steps),
    ]);
  }
  stroke.last = end;
  void redraw();
}

function replace(next: GridMap | undefined): void {
  if (!next) return;
  [map, cursor, path] = [next, next.from, []];
  save("map", map);
  void redraw();
}

async function openFile(opened: File | undefined): Promise<void> {
  if (!opened) return;
  const costs = byId<HTMLInputElement>("file-costs").checked;
  replace(
    await reader.run("readMap", {
      name: opened.name,
      costs,
      bytes: new Uint8Array(await opened.arrayBuffer()),
    }),
  );
  file.value = "";
}

area.onpointerdown = (event) => {
  const cell = board.cellAt(event);
  const isAt = (end: "from" | "to"): boolean =>
    Math.hypot(map[end][0] - cell[0], map[end][1] - cell[1]) <= 1.5 * board.markRadius;
  stroke = { tool: (["from", "to"] as const).find(isAt) ?? chosen("tool"), last: cell };
  area.setPointerCapture(event.pointerId);
  extendStroke(cell);
};
area.onpointermove = (event) => extendStroke(board.cellAt(event));
area.onlostpointercapture = () => {
  stroke = undefined;
  save("map", map);
};
area.onkeydown = (event) => {
  const arrow = ARROWS[event.key];
  if (!arrow && event.key !== " " && event.key !== "Enter") return;
  event.preventDefault();
  const within = (place: number, count: number): number => Math.min(Math.max(place, 0), count - 1);
  if (arrow)
    cursor = [within(cursor[0] + arrow[0], rows()), within(cursor[1] + arrow[1], map.cols)];
  drawMarks();
  if (arrow && !event.shiftKey) return;
  use(chosen("tool"), cursor);
  save("map", map);
  void redraw();
};
byId("map").ondragover = (event) => event.preventDefault();
byId("map").ondrop = (event) => {
  event.preventDefault();
  void openFile(event.dataTransfer?.files[0]);
};
file.onchange = () => openFile(file.files?.[0]);
byId("clear").onclick = () => {
  const side = Number(byId<HTMLSelectElement>("size").value);
  const [near, far] = [side / 8, side - 1 - side / 8];
  replace({ cols: side, prices: Array(side * side).fill(1), from: [near, near], to: [far, far] });
};
remember(moves);
for (const control of [byId("modes"), moves, smooth]) control.addEventListener("change", redraw);

const saved = load<GridMap>("map");
if (saved) replace(saved);
else void openFile(new File([dungeon], "dungeon.txt"));
