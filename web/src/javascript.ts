// Runs a JavaScript solution, with the parts of Node.js that contest programs use. One that needs
// any other part gets no verdict, since it may be right.

import type { Program, Run } from "./protocol.ts";

type Listener = (text?: string) => void;

/** Tests run one after another with no pause, so nothing that these put off would happen. */
const ASYNCHRONOUS = /\b(await|Promise|setTimeout|setImmediate|queueMicrotask)\b|^\s*import\b/m;
/** The errors of a browser that Node.js would not raise. */
const TOO_DEEP = /call stack|too much recursion/;
const MISSING_GLOBAL = /^ReferenceError.*\b(Buffer|global|exports|__dirname|__filename)\b/;

/** Ends a program early. With a reason, it needed something that only Node.js has. */
class Ending {
  constructor(
    readonly status: number,
    readonly unsupported?: string,
  ) {}
}

/** The object `name`, which ends the program if it is asked for anything but its `parts`. */
function only<T extends object>(name: string, parts: T): T {
  return new Proxy(parts, {
    get(_, key) {
      if (!(key in parts)) throw new Ending(1, `\`${name}.${String(key)}\``);
      return Reflect.get(parts, key);
    },
  });
}

class Emitter {
  private listeners: [string, Listener][] = [];

  on(event: string, listener: Listener): this {
    if (event === "readable") throw new Ending(1, "the event `readable`");
    this.listeners.push([event, listener]);
    return this;
  }

  emit(event: string, text?: string): void {
    for (const [name, listener] of this.listeners) {
      if (name === event) listener(text);
    }
  }
}

/** The program, or its syntax error. */
export function compileJavaScript(source: string): Program | string {
  const [word] = ASYNCHRONOUS.exec(source.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, "")) ?? [];
  if (word) {
    return () => ({ output: "", errors: "", crashed: true, unsupported: `\`${word.trim()}\`` });
  }
  try {
    const main = new Function(
      "require",
      "process",
      "console",
      "module",
      `{${source.replace(/^#!.*/, "")}\n}`,
    );
    return (input, maxOutput) => run((...globals) => main(...globals), input, maxOutput);
  } catch (error) {
    return String(error);
  }
}

/** A value as Node's `console.log` prints it. */
function shown(value: unknown): string {
  if (typeof value === "bigint") return `${value}n`;
  if (Array.isArray(value)) return `[ ${value.join(", ")} ]`;
  return Object.is(value, -0) ? "-0" : String(value);
}

function run(main: (...globals: unknown[]) => void, input: string, maxOutput: number): Run {
  const ended: Run = { output: "", errors: "", crashed: false };
  const writer =
    (stream: "output" | "errors") =>
    (text: unknown): void => {
      if (ended[stream].length <= maxOutput) ended[stream] += text;
      if (ended.output.length > maxOutput) throw new Ending(0);
    };
  const [write, warn] = [writer("output"), writer("errors")];
  const line =
    (to: typeof write) =>
    (...values: unknown[]): void => {
      if (values.length > 1 && /%[sdif]/.test(shown(values[0]))) {
        throw new Ending(1, "a format in `console.log`");
      }
      to(`${values.map(shown).join(" ")}\n`);
    };

  let isClosed = false;
  const stdin: Emitter = only(
    "process.stdin",
    Object.assign(new Emitter(), { fd: 0, resume: () => stdin, setEncoding: () => stdin }),
  );
  const close = (): void => {
    if (isClosed) return;
    isClosed = true;
    reader.emit("close");
  };
  const reader = only("readline.Interface", Object.assign(new Emitter(), { close }));
  const process = only("process", {
    stdin,
    stdout: only("process.stdout", { write }),
    stderr: only("process.stderr", { write: warn }),
    platform: "linux",
    argv: ["node", "main.js"],
    env: {},
    exit(status = 0): never {
      throw new Ending(status);
    },
  });
  const bytes = () => Object.assign(new TextEncoder().encode(input), { toString: () => input });
  const readFileSync = (_: unknown, encoding?: unknown) => (encoding ? input : bytes());
  const modules: Record<string, object> = {
    fs: only("fs", { readFileSync }),
    readline: only("readline", { createInterface: () => reader }),
    process,
  };
  const module = {};
  const require = (name: string): object => {
    const found = modules[name.replace(/^node:/, "")];
    if (!found) throw new Ending(1, `the module \`${name}\``);
    return found;
  };

  try {
    const console = only("console", { log: line(write), error: line(warn) });
    main(Object.assign(require, { main: module }), process, console, module);
    stdin.emit("data", input);
    for (const text of input.replace(/\n$/, "").split("\n")) reader.emit("line", text);
    close();
    stdin.emit("end");
    stdin.emit("close");
  } catch (error) {
    if (error instanceof Ending) {
      return { ...ended, crashed: error.status !== 0, unsupported: error.unsupported };
    }
    const [, global] = MISSING_GLOBAL.exec(String(error)) ?? [];
    const unsupported = TOO_DEEP.test(String(error)) ? "a deeper stack" : global && `\`${global}\``;
    return { ...ended, errors: ended.errors + error, crashed: true, unsupported };
  }
  return ended;
}
