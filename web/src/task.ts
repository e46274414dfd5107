// An engine with its place on the page: progress and a way to stop, then any error and notes.

import { button, make } from "./dom.ts";
import { Engine } from "./engine.ts";
import type { Kind, Requests } from "./protocol.ts";

/** Quicker work shows no progress, so that the page does not flicker. */
const PROGRESS_DELAY_MS = 150;

export class Task {
  readonly engine = new Engine();

  constructor(private readonly status: HTMLElement) {
    status.classList.add("stack");
    status.role = "status";
  }

  /** Stops any work, and removes its messages. */
  clear(): void {
    this.engine.stop();
    this.status.replaceChildren();
  }

  /** The answer, or nothing if there is an error or the work was stopped. */
  async run<K extends Kind>(
    kind: K,
    question: Requests[K][0],
  ): Promise<Requests[K][1] | undefined> {
    const text = make("span", { ariaLive: "off" }, "working");
    const stop = button("Stop", () => this.engine.stop({ notes: ["Stopped."] }));
    const progress = make("div", { className: "progress" }, make("progress"), text, stop);
    const timer = setTimeout(() => this.status.replaceChildren(progress), PROGRESS_DELAY_MS);
    this.engine.onProgress = (stage) => text.replaceChildren(stage);
    const { value, error, notes = [] } = await this.engine.ask(kind, question);
    clearTimeout(timer);
    this.status.replaceChildren(
      ...(error ? [make("pre", { className: "error", tabIndex: 0 }, error)] : []),
      ...notes.map((note) => make("p", { className: "hint" }, note)),
    );
    return value;
  }
}
