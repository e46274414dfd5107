// What a person has typed, kept in the browser across reloads.

import { notify } from "./dom.ts";

export function load<T>(key: string): T | undefined {
  try {
    return JSON.parse(localStorage.getItem(`fewest ${key}`) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

export function save(key: string, value: unknown): void {
  try {
    localStorage.setItem(`fewest ${key}`, JSON.stringify(value));
  } catch {
    notify("The browser has no room to keep this, so a reload will lose it.");
  }
}

/** Gives a menu the choice that it had before, and keeps it from now on. */
export function remember(menu: HTMLSelectElement): void {
  const chosen = load<string>(menu.id);
  if ([...menu.options].some((option) => option.value === chosen)) menu.value = chosen ?? "";
  menu.addEventListener("change", () => save(menu.id, menu.value));
}
