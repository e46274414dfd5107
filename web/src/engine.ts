// A worker that answers one request at a time, and can be stopped at any point.

import maps from "../generated/maps_bg.wasm?url";
import rules from "../generated/rules_bg.wasm?url";
import type { Job, Kind, Message, Reply, Request, Requests } from "./protocol.ts";

/** A solution gets this long for an input, and far longer if it has over this many characters. */
const SMALL_RUN_SECONDS = 10;
const LARGE_RUN_SECONDS = 60;
const SMALL_INPUT = 600;

/** Each program is compiled once, by its address, and every worker gets it from here. */
const programs = new Map<string, Promise<WebAssembly.Module>>();

export class Engine {
  onProgress: (text: string) => void = () => {};
  private worker?: Worker;
  private settle?: (reply: Reply) => void;
  private watchdog?: number;

  get isBusy(): boolean {
    return this.settle !== undefined;
  }

  /** Asks a question, in place of any that has no answer yet. That one gets an empty reply. */
  ask<K extends Kind>(kind: K, question: Requests[K][0]): Promise<Reply<Requests[K][1]>> {
    this.stop();
    const address = kind === "readMap" || kind === "draw" ? maps : rules;
    const compiled = programs.get(address) ?? WebAssembly.compileStreaming(fetch(address));
    programs.set(address, compiled);
    const worker = this.worker ?? this.start();
    const request = { ...question, kind } as Request;
    compiled.then(
      (module) => worker.postMessage({ request, module, base: document.baseURI } satisfies Job),
      (cause) =>
        this.finish({ error: `The program cannot be loaded (${cause}). Reload the page.` }),
    );
    return new Promise((resolve) => {
      this.settle = resolve as (reply: Reply) => void;
    });
  }

  /** Ends the work that is running, which then gets `reply`. */
  stop(reply: Reply = {}): void {
    if (this.isBusy) this.finish({ ...reply, isBroken: true });
  }

  private start(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Message>) => {
      if (worker !== this.worker) return;
      if ("reply" in data) this.finish(data.reply);
      else if ("progress" in data) this.onProgress(data.progress);
      else this.watch(data.running);
    };
    worker.onerror = () => this.stop({ error: "The program cannot be started. Reload the page." });
    this.worker = worker;
    return worker;
  }

  private watch(running: [string, number] | null): void {
    clearTimeout(this.watchdog);
    if (!running) return;
    const [start, length] = running;
    const seconds = length > SMALL_INPUT ? LARGE_RUN_SECONDS : SMALL_RUN_SECONDS;
    const error = `No verdict: your program did not end within ${seconds} seconds on this input. It may loop for ever.\n\n${start}${length > start.length ? "…" : ""}`;
    this.watchdog = window.setTimeout(() => this.stop({ error }), seconds * 1000);
  }

  private finish(reply: Reply): void {
    clearTimeout(this.watchdog);
    if (reply.isBroken) {
      this.worker?.terminate();
      this.worker = undefined;
    }
    const settle = this.settle;
    this.settle = undefined;
    settle?.(reply);
  }
}
