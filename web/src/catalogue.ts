// The menu of built-in problems.

import { make } from "./dom.ts";
import { Engine } from "./engine.ts";
import { remember } from "./storage.ts";

const { value: problems = [], error } = await new Engine().ask("problems", {});
if (error) throw new Error(error);

export function fillProblems(menu: HTMLSelectElement): void {
  const groups = new Map<string, HTMLOptGroupElement>();
  for (const { problem, title, technique, isFirst } of problems) {
    const label = isFirst ? "Start here" : technique;
    const group = groups.get(label) ?? make("optgroup", { label });
    groups.set(label, group);
    group.append(new Option(`${problem}: ${title}`, problem));
  }
  menu.append(...groups.values());
  remember(menu);
}
