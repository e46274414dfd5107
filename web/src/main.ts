// Shows the view that the address names. Each view's code is loaded when it is first shown.

import { byId, notify } from "./dom.ts";
import { PREFIX, type Shared, unpack } from "./link.ts";

interface View {
  open?: (shared: Shared) => void;
}

const VIEWS: Record<string, () => Promise<View | object>> = {
  problems: () => import("./views/problems.ts"),
  test: () => import("./views/test.ts"),
  rules: () => import("./views/rules.ts"),
  map: () => import("./views/map.ts"),
};

async function show(): Promise<void> {
  let name = location.hash.slice(1);
  const shared = location.hash.startsWith(PREFIX) ? unpack(location.hash) : undefined;
  notify(typeof shared === "string" ? shared : "");
  if (typeof shared === "object") name = "rules" in shared ? "rules" : "problems";
  if (!Object.hasOwn(VIEWS, name)) name = "problems";
  // A reload must not open the link again, over what has been typed since.
  if (shared) history.replaceState(null, "", `#${name}`);

  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    const isShown = link.hash === `#${name}`;
    link.ariaCurrent = isShown ? "page" : null;
    byId(link.hash.slice(1)).hidden = !isShown;
  }
  scrollTo(0, 0);
  try {
    const view: View | undefined = await VIEWS[name]?.();
    // What was typed or pressed before the view's code had arrived would be lost.
    byId(name).inert = false;
    if (typeof shared === "object") view?.open?.(shared);
  } catch (cause) {
    notify(`This view cannot be loaded (${cause}). Reload the page.`);
  }
}

addEventListener("hashchange", show);
void show();
