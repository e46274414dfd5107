// Runs a JavaScript solution, with the parts of Node.js that contest programs use.

import type { Program, Run } from "./protocol.ts";

type Listener = (text?: string) => void;

/** Ends a program early. With a reason, it needed something that only Node.js has. */
class Ending {
  constructor(
    readonly status: number,
    readonly unsupported?: string,
  ) {}
}

class Emitter {
  private listeners: [string, Listener][] = [];

  on(event: string, listener: Listener): this {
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
  // Tests run one after another with no pause, in which a promise could be kept.
  if (/\bawait\b|^\s*import\b/m.test(source.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, ""))) {
    return () => ({ output: "", errors: "", crashed: true, unsupported: "`await` or `import`" });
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

function run(main: (...globals: unknown[]) => void, input: string, maxOutput: number): Run {
  const ended: Run = { output: "", errors: "", crashed: false };
  const writer =
    (stream: "output" | "errors") =>
    (text: unknown): void => {
      if (ended[stream].length <= maxOutput) ended[stream] += text;
      if (ended.output.length > maxOutput) throw new Ending(0);
    };
  const [write, warn] = [writer("output"), writer("errors")];
  const shown = (value: unknown): string =>
    typeof value === "bigint"
      ? `${value}n`
      : Array.isArray(value)
        ? `[ ${value.join(", ")} ]`
        : String(value);
  const line =
    (to: typeof write) =>
    (...values: unknown[]): void =>
      to(`${values.map(shown).join(" ")}\n`);

  let isClosed = false;
  const stdin = Object.assign(new Emitter(), {
    fd: 0,
    resume: () => stdin,
    setEncoding: () => stdin,
  });
  const reader = Object.assign(new Emitter(), {
    close(): void {
      if (isClosed) return;
      isClosed = true;
      reader.emit("close");
    },
  });
  const process = {
    stdin,
    stdout: { write },
    stderr: { write: warn },
    platform: "linux",
    argv: ["node", "main.js"],
    env: {},
    exit(status = 0): never {
      throw new Ending(status);
    },
  };
  const bytes = () => Object.assign(new TextEncoder().encode(input), { toString: () => input });
  const modules: Record<string, unknown> = {
    fs: { readFileSync: (_: unknown, encoding?: unknown) => (encoding ? input : bytes()) },
    readline: { createInterface: () => reader },
    process,
  };
  const module = {};
  const require = (name: string): unknown => {
    const found = modules[name.replace(/^node:/, "")];
    if (!found) throw new Ending(1, `the module \`${name}\``);
    return new Proxy(found, {
      get(parts: Record<string | symbol, unknown>, key) {
        if (!(key in parts)) throw new Ending(1, `\`${name}.${String(key)}\``);
        return parts[key];
      },
    });
  };

  try {
    main(
      Object.assign(require, { main: module }),
      process,
      { log: line(write), error: line(warn) },
      module,
    );
    stdin.emit("data", input);
    for (const text of input.replace(/\n$/, "").split("\n")) reader.emit("line", text);
    reader.close();
    stdin.emit("end");
  } catch (error) {
    if (error instanceof Ending) {
      return { ...ended, crashed: error.status !== 0, unsupported: error.unsupported };
    }
    const isTooDeep = /call stack|too much recursion/.test(String(error));
    return {
      ...ended,
      errors: ended.errors + error,
      crashed: true,
      unsupported: isTooDeep ? "a deeper stack" : undefined,
    };
  }
  return ended;
}
