// A grid of coloured cells, with lines and marks over it. Its unit of length is a cell.

import { make } from "./dom.ts";
import type { Cell } from "./protocol.ts";

/** A mark's radius is this share of the longer side, on a board whose cells are smaller. */
const MARK_SHARE = 1 / 70;

export function shape(
  tag: string,
  attributes: Record<string, string | number>,
  text = "",
): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return element;
}

export class Board {
  private readonly canvas = make("canvas");
  private readonly overlay = shape("svg", {});

  constructor(private readonly element: HTMLElement) {
    element.append(this.canvas, this.overlay);
  }

  get markRadius(): number {
    return Math.max(0.2, Math.max(this.canvas.width, this.canvas.height) * MARK_SHARE);
  }

  /** Colours the cells, from four bytes for each. */
  paint(pixels: ArrayLike<number>, cols: number): void {
    const image = new ImageData(new Uint8ClampedArray(pixels), cols);
    Object.assign(this.canvas, { width: cols, height: image.height });
    this.canvas.getContext("2d")?.putImageData(image, 0, 0);
    this.overlay.setAttribute("viewBox", `-0.5 -0.5 ${cols} ${image.height}`);
    this.element.style.setProperty("--ratio", String(cols / image.height));
  }

  draw(shapes: SVGElement[]): void {
    this.overlay.replaceChildren(...shapes);
  }

  line(cells: Cell[]): SVGElement[] {
    const points = cells.map(([row, col]) => `${col},${row}`).join(" ");
    return [shape("polyline", { points, class: "halo" }), shape("polyline", { points })];
  }

  mark([row, col]: Cell, kind: "start" | "goal"): SVGElement {
    return shape("circle", { cx: col, cy: row, r: this.markRadius, class: kind });
  }

  /** The cell that is nearest the pointer. */
  cellAt({ clientX, clientY }: PointerEvent): Cell {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const index = (share: number, count: number): number =>
      Math.min(Math.max(Math.floor(share * count), 0), count - 1);
    return [
      index((clientY - top) / height, this.canvas.height),
      index((clientX - left) / width, this.canvas.width),
    ];
  }
}
