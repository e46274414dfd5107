// Sliders that go through the layers of a search, or the states of a plan.

import { button, make } from "./dom.ts";
import type { Step } from "./protocol.ts";

/** Playing takes about this long in all, within these bounds for one step. */
const PLAY_MS = 3500;
const STEP_MS = { least: 20, most: 400 };

/** A slider from 0 to `last`, which starts at its end. `show` draws a step and returns its caption. */
export function stepper(
  label: string,
  last: number,
  show: (step: number) => string,
): { element: HTMLElement; play: () => void } {
  const slider = make("input", { type: "range", min: "0", max: String(last), ariaLabel: label });
  const caption = make("output", { ariaLive: "off" });
  const pause = Math.min(Math.max(PLAY_MS / last, STEP_MS.least), STEP_MS.most);
  const stride = Math.ceil((last * pause) / PLAY_MS);
  let timer: number | undefined;

  const go = (step: number, isPlaying: boolean): void => {
    clearTimeout(timer);
    slider.valueAsNumber = step;
    caption.value = show(step);
    // A slider that has been replaced must not draw over its successor.
    const next = (): void => void (slider.isConnected && go(Math.min(step + stride, last), true));
    timer = isPlaying && step < last ? window.setTimeout(next, pause) : undefined;
    toggle.textContent = timer ? "Pause" : "Play";
  };
  const play = (): void => go(slider.valueAsNumber % Math.max(last, 1), timer === undefined);
  const toggle = button("Play", play);
  slider.oninput = () => go(slider.valueAsNumber, false);
  go(last, false);
  return { element: make("div", { className: "stepper" }, toggle, slider, caption), play };
}

/** The states of a plan, one at a time. */
export function planStepper(steps: Step[], onStep: (step: number) => void = () => {}): HTMLElement {
  const state = make("pre", { tabIndex: 0 });
  const { element } = stepper("Move", steps.length - 1, (index) => {
    const step = steps[index];
    state.textContent = step ? `${step.move}\n${step.drawing || step.state}` : "";
    onStep(index);
    return `move ${index} of ${steps.length - 1}`;
  });
  return make("div", {}, element, state);
}
