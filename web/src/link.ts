// Links that carry rules or a problem, with an input. They never carry a program.

import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import { make, notify } from "./dom.ts";
import type { RulesQuestion } from "./protocol.ts";

export type Shared = RulesQuestion | { problem: string; input: string };

export const PREFIX = "#link=";
/** The most characters of a link, and the most bytes of what it carries. */
const MAX_LINK = 32_000;
const MAX_CONTENT = 1 << 20;

/** Copies a link, and shows it after `trigger` for a browser that allows no copying. */
export async function share(shared: Shared, trigger: HTMLElement): Promise<void> {
  const bytes = strToU8(JSON.stringify(shared));
  const packed = btoa(strFromU8(deflateSync(bytes), true))
    .replaceAll("+", "-")
    .replaceAll("/", "_");
  if (packed.length > MAX_LINK || bytes.length > MAX_CONTENT) {
    return notify("This is too large for a link. Send it as a file.");
  }
  const value = new URL(PREFIX + packed, location.href).href;
  const field = make("input", {
    value,
    readOnly: true,
    ariaLabel: "Link",
    onblur: () => field.remove(),
  });
  trigger.after(field);
  field.focus();
  field.select();
  await navigator.clipboard?.writeText(value).catch(() => {});
}

/** What the link with this fragment carries, or why it cannot be opened. */
export function unpack(fragment: string): Shared | string {
  const tooLarge = "This link is too large to open. Ask for its rules or input as a file.";
  const packed = fragment.slice(PREFIX.length);
  if (packed.length > MAX_LINK) return tooLarge;
  try {
    // Deflate packs at most about a thousand bytes into one, so the length of the link bounds this.
    const bytes = inflateSync(
      strToU8(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), true),
    );
    if (bytes.length > MAX_CONTENT) return tooLarge;
    const { rules, parameters, from, to, after, input, problem } = JSON.parse(strFromU8(bytes));
    const areText = (...values: unknown[]): boolean =>
      values.every((value) => typeof value === "string");
    if (areText(problem, input)) return { problem, input };
    if (areText(rules, from, to, after, input, ...Object.values(parameters))) {
      return { rules, parameters: { ...parameters }, from, to, after, input };
    }
  } catch {
    // Any damage gets the message below.
  }
  return "This link is damaged, perhaps because it was cut short. Ask for it again.";
}
