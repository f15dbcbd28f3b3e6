// Connects a view to its input, and draws it at most once a frame, and only after a change.
import { listenToKeyboard } from "./keyboard.js";
import { drawMarks } from "./marks.js";
import { listenToPointers } from "./pointers.js";

const BUTTON_ZOOM = 1.4;

/** `tool()` is the tool in use. Returns a function that draws the view at once. */
export function stage(view, store, tool) {
  const crosshair = listenToKeyboard(view, tool);
  let isDue = false;

  function draw() {
    isDue = false;
    if (!view.size.x || !view.size.y) return; // another view has its place
    view.draw(store.state);
    drawMarks(view, [...view.marks(store.state), ...tool().marks(store.state)], crosshair());
  }
  view.invalidate = () => {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  };

  listenToPointers(view, tool);
  store.watch(Object.keys(store.state), view.invalidate);
  new ResizeObserver(view.invalidate).observe(view.element);
  const middle = () => view.size.multiplyScalar(0.5);
  view.figure.querySelector(".zoom-in").onclick = () => view.zoom(BUTTON_ZOOM, middle());
  view.figure.querySelector(".zoom-out").onclick = () => view.zoom(1 / BUTTON_ZOOM, middle());
  view.figure.querySelector(".reset").onclick = () => view.reset();
  return draw;
}
