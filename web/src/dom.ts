// Building the page. Every string becomes a text node, so no user's text can be markup.

/** The most characters that are shown of a text. */
const MAX_SHOWN = 20_000;

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<
    Pick<
      HTMLElementTagNameMap[K],
      Exclude<keyof HTMLElementTagNameMap[K], "innerHTML" | "outerHTML">
    >
  > = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function button(label: string, onclick: () => void): HTMLButtonElement {
  return make("button", { type: "button", onclick }, label);
}

export function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content]));
  make("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** A block of text. A long one is cut short, and can be downloaded. */
export function block(text: string, className = ""): HTMLElement {
  const shown = make("pre", { className, tabIndex: 0 }, text.slice(0, MAX_SHOWN) || "(nothing)");
  if (text.length <= MAX_SHOWN) return shown;
  shown.append("…");
  return make(
    "div",
    { className: "stack" },
    shown,
    button("Download all of it", () => download("text.txt", text)),
  );
}

/** Shows a message above the views, or with no text removes it. */
export function notify(text = ""): void {
  Object.assign(byId("notice"), { textContent: text, hidden: !text });
}
