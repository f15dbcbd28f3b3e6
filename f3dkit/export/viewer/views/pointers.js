// The mouse and fingers on a view. One finger that goes up or down scrolls the page, unless it holds something.
import { Vector2 } from "../three.min.js";

const TAP_PX = { mouse: 4, touch: 10 }; // a press that strays further is a drag
const ZOOM_PER_WHEEL_PX = 0.0012;
const WHEEL_UNITS_PX = [1, 33, 400]; // by `deltaMode`: a pixel, a line and a page

/** `tool()` is the tool in use. */
export function listenToPointers(view, tool) {
  const { element } = view;
  const pointers = new Map(); // the pixel of each that is down
  let press; // {start, isTap, move}: `move` carries what the tool has grabbed

  element.addEventListener("pointerdown", (event) => {
    const pixel = view.pixelOf(event);
    const isFirst = event.isPrimary && event.button === 0;
    if (event.isPrimary) pointers.clear();
    pointers.set(event.pointerId, pixel);
    element.setPointerCapture(event.pointerId);
    press = { start: pixel, isTap: isFirst, move: isFirst && tool().grab?.(view, pixel) };
  });

  element.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const [pixel, last] = [view.pixelOf(event), pointers.get(event.pointerId)];
    if (press.isTap && pixel.distanceTo(press.start) <= (TAP_PX[event.pointerType] ?? TAP_PX.touch)) return;
    press.isTap = false;
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    const shift = pixel.clone().sub(last);
    pointers.set(event.pointerId, pixel);
    if (other) pinch(view, other, last, pixel);
    else if (press.move) press.move(pixel);
    else if (event.buttons > 1 || event.shiftKey) view.pan(shift);
    else if (event.pointerType !== "touch" || view.takesSwipes) view.drag(shift);
    else if (Math.abs(shift.x) > Math.abs(shift.y)) view.drag(shift.setY(0));
  });

  element.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && press.isTap) tool().tap(view, press.start, event);
  });
  element.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  element.addEventListener("contextmenu", (event) => event.preventDefault());

  const keepFromScrolling = (event) => {
    if (event.cancelable && (press?.move || pointers.size > 1 || view.takesSwipes)) event.preventDefault();
  };
  element.addEventListener("touchmove", keepFromScrolling, { passive: false });

  const zoomByWheel = (event) => {
    event.preventDefault();
    view.zoom(Math.exp(-ZOOM_PER_WHEEL_PX * event.deltaY * WHEEL_UNITS_PX[event.deltaMode]), view.pixelOf(event));
  };
  element.addEventListener("wheel", zoomByWheel, { passive: false });
}

/** One of two fingers has moved. Their middle slides the view sideways, and drags it up and down. */
function pinch(view, still, from, to) {
  const { x, y } = to.clone().sub(from).multiplyScalar(0.5);
  view.zoom(Math.max(to.distanceTo(still), 1) / Math.max(from.distanceTo(still), 1), to.clone().lerp(still, 0.5));
  view.pan(new Vector2(x, 0));
  view.drag(new Vector2(0, y));
}
