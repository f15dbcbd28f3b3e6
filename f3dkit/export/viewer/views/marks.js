// Lines and labels over a view, as SVG, so that they are bold and show whatever the canvas does.
// A mark is {kind, shapes, dots, label}: a CSS class, polygons or lines of the world, points, and a text.
import { svgElement } from "../dom.js";
import { MathUtils } from "../three.min.js";

const DOT_PX = 5;
const LABEL_GAP_PX = 10;
const LABEL_HEIGHT_PX = 18;
const CROSSHAIR = "m-14 0h10m8 0h10m-14 -14v10m0 8v10";

export function drawMarks(view, marks, crosshair) {
  const svg = view.element.querySelector(".marks");
  const projection = view.projection();
  svg.replaceChildren();
  for (const { kind, shapes = [], dots = [], label } of marks) {
    const outlines = shapes.map((shape) => view.project(shape, projection)).filter((pixels) => pixels.length);
    const centres = dots.flatMap((dot) => view.project([dot], projection));
    const paths = outlines.map((pixels) => `M${pixels.map(({ x, y }) => `${x} ${y}`).join("L")}Z`);
    const group = svg.appendChild(svgElement("g", { class: kind }));
    group.append(
      svgElement("path", { class: "halo", d: paths.join("") }),
      ...paths.map((d) => svgElement("path", { d })),
      ...centres.map(({ x, y }) => svgElement("circle", { cx: x, cy: y, r: DOT_PX })),
    );
    if (label) addLabel(group, label, outlines.flat(), view.size, dots.length > 0);
  }
  if (crosshair) {
    const d = `M${crosshair.x} ${crosshair.y}${CROSSHAIR}`;
    const group = svg.appendChild(svgElement("g", { class: "crosshair" }));
    group.append(svgElement("path", { class: "halo", d }), svgElement("path", { d }));
  }
}

/** Over a box's top or a level line, or beside a steep one, and inside the view. */
function addLabel(group, label, pixels, size, isLine) {
  const [xs, ys] = [pixels.map(({ x }) => x), pixels.map(({ y }) => y)];
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  if (right < 0 || left > size.x || bottom < 0 || top > size.y) return;
  const text = group.appendChild(svgElement("text", {}, label));
  const reach = Math.min(text.getComputedTextLength() + LABEL_GAP_PX, size.x) / 2;
  const isSteep = isLine && bottom - top > right - left;
  const x = (Math.max(left, 0) + Math.min(right, size.x)) / 2 + (isSteep ? reach + LABEL_GAP_PX : 0);
  const y = (isLine ? (top + bottom) / 2 : top) + (isSteep ? DOT_PX : -LABEL_GAP_PX);
  text.setAttribute("x", MathUtils.clamp(x, reach, size.x - reach));
  text.setAttribute("y", MathUtils.clamp(y, LABEL_HEIGHT_PX, size.y - LABEL_GAP_PX));
}
