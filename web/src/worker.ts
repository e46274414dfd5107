// Runs requests, and the solutions that they test, off the page's thread.

import startMaps, { drawMap, readMap, takePixels } from "../generated/maps.js";
import startRules, { answer } from "../generated/rules.js";
import { compileJavaScript } from "./javascript.ts";
import type { Job, Message, Program, Reply } from "./protocol.ts";
import { compilePython } from "./python.ts";

const SHOWN_INPUT = 600;

const post = (message: Message): void => postMessage(message);
let program: Program;

// The Rust calls these.
Object.assign(globalThis, {
  fewestHost: {
    progress: (progress: string): void => post({ progress }),
    run(input: string, maxOutput: number): string {
      post({ running: [input.slice(0, SHOWN_INPUT), input.length] });
      const run = program(input, maxOutput);
      post({ running: null });
      return JSON.stringify(run);
    },
  },
});

async function reply({ request, module, base }: Job): Promise<Reply> {
  if (request.kind === "readMap") {
    await startMaps({ module_or_path: module });
    return JSON.parse(readMap(JSON.stringify({ ...request, bytes: null }), request.bytes));
  }
  if (request.kind === "draw") {
    await startMaps({ module_or_path: module });
    const drawn = JSON.parse(drawMap(JSON.stringify({ ...request, prices: null }), request.prices));
    return { ...drawn, value: drawn.value && { ...drawn.value, pixels: takePixels() } };
  }
  await startRules({ module_or_path: module });
  if (request.kind === "test") {
    const { language, source } = request;
    post({ progress: language === "py" ? "starting Python" : "compiling" });
    const compiled =
      language === "py" ? await compilePython(source, base) : compileJavaScript(source);
    if (typeof compiled === "string") {
      return { value: { verdict: "compile error", headline: "compile error", stderr: compiled } };
    }
    program = compiled;
  }
  return JSON.parse(answer(JSON.stringify(request)));
}

addEventListener("message", async ({ data }: MessageEvent<Job>) => {
  try {
    post({ reply: await reply(data) });
  } catch (cause) {
    const error = `The work ended early, most likely for lack of memory (${cause}). The command \`fewest\` can use more.`;
    post({ reply: { error, isBroken: true } });
  }
});
