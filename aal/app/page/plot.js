import { shape } from "./dom.js";

const FRAME = { left: 34, right: 296, top: 6, bottom: 102 };

/** Draws `line`, and `band` around it, as [x, y] pairs. The axes run from `first` to `last`, and from 0 to `most`. */
export function plot(svg, { line, band = [], first, last, most, unit, format = String }) {
  const x = (value) => FRAME.left + ((FRAME.right - FRAME.left) * (value - first)) / Math.max(1, last - first);
  const y = (value) => FRAME.bottom - ((FRAME.bottom - FRAME.top) * value) / most;
  const points = (pairs) => pairs.map(([across, up]) => `${x(across)},${y(up)}`).join(" ");
  svg.replaceChildren(
    ...[0, most / 2, most].flatMap((value) => [
      shape("line", { x1: FRAME.left, x2: FRAME.right, y1: y(value), y2: y(value) }),
      shape("text", { x: FRAME.left - 4, y: y(value) + 3, "text-anchor": "end" }, format(value)),
    ]),
    shape("polygon", { points: points(band) }),
    shape("polyline", { points: points(line) }),
    shape("text", { x: FRAME.left, y: 116 }, first),
    shape("text", { x: FRAME.right, y: 116, "text-anchor": "end" }, `${last} ${unit}`),
  );
}

/** Draws a share as a mark within its interval, on an axis from 0 to `most`. */
export function range({ share, low, high }, most) {
  const at = (value) => `${(100 * value) / most}%`;
  return shape(
    "svg",
    { "aria-hidden": "true" },
    shape("line", { x1: 0, x2: "100%", y1: "50%", y2: "50%" }),
    shape("rect", { x: at(low), width: at(high - low), y: "15%", height: "70%", rx: 3 }),
    shape("circle", { cx: at(share), cy: "50%", r: 3.5 }),
  );
}
