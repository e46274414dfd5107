// What the page and its workers tell each other. `crates/fewest-web` answers the requests.

export type Cell = [row: number, col: number];
export type Language = "py" | "js";

export interface Problem {
  problem: string;
  title: string;
  technique: string;
  isFirst: boolean;
}

/** A state of a plan, after the move that led to it. */
export interface Step {
  move: string;
  state: string;
  drawing: string;
  cell: Cell | null;
}

/** Each cell of a board with its symbol, and the least cost of a state that is there, or -1. */
export interface Spread {
  cols: number;
  symbols: string[];
  costs: number[];
  colours: { ramp: number[][]; floor: number[]; wall: number[] };
}

export interface RulesQuestion {
  rules: string;
  parameters: Record<string, string>;
  from: string;
  to: string;
  after: string;
  input: string;
}

export interface GridMap {
  cols: number;
  /** Row after row, with 0 for a wall. */
  prices: number[];
  from: Cell;
  to: Cell;
}

export interface Verdict {
  verdict: string;
  headline: string;
  input?: string;
  yours?: string;
  right?: string;
  explanation?: string;
  stderr?: string;
  cause?: string | null;
}

/** Each request's arguments, and its answer. */
export interface Requests {
  problems: [object, Problem[]];
  statement: [{ problem: string }, { paragraphs: string[]; sample: string }];
  generate: [{ problem: string; seed: number; size: "small" | "max" }, string];
  judge: [{ problem: string; input: string }, string];
  explain: [{ problem: string; input: string }, { steps: Step[]; spread: Spread | null }];
  suite: [{ problem: string }, Record<string, string>];
  test: [{ problem: string; language: Language; source: string }, Verdict];
  check: [RulesQuestion, { parameters: string[] | null; hasInputs: boolean; error: string | null }];
  solve: [RulesQuestion, { text: string; steps: Step[] }];
  explore: [RulesQuestion, { text: string; chart: string }];
  readMap: [{ name: string; costs: boolean; bytes: Uint8Array }, GridMap];
  draw: [
    Omit<GridMap, "prices"> & {
      prices: Float64Array;
      mode: string;
      moves: string;
      smooth: boolean;
    },
    { text: string; path: Cell[]; pixels: Uint8Array },
  ];
}

export type Kind = keyof Requests;
export type Request = { [K in Kind]: { kind: K } & Requests[K][0] }[Kind];

export interface Job {
  request: Request;
  module: WebAssembly.Module;
  /** The address that the site's files are under. */
  base: string;
}

export interface Reply<T = unknown> {
  value?: T;
  error?: string;
  notes?: string[];
  /** Whether the worker is in no state to take another job. */
  isBroken?: boolean;
}

export type Message =
  | { progress: string }
  /** The start of the input that a solution is running on and its length, or null once it ends. */
  | { running: [start: string, length: number] | null }
  | { reply: Reply };

/** How a solution ended. `unsupported` names what this page, unlike a judge, could not do for it. */
export interface Run {
  output: string;
  errors: string;
  crashed: boolean;
  unsupported?: string;
}

export type Program = (input: string, maxOutput: number) => Run;
