// The keys of a view that has the focus. A crosshair takes the pointer's place.
import { Vector2 } from "../three.min.js";

const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const SLIDES = { a: [1, 0], d: [-1, 0], w: [0, 1], s: [0, -1] };
const ZOOMS = { "+": 1.25, "=": 1.25, "-": 0.8, _: 0.8 };
const RESETS = ["r", "0", "home"];
const VIEW_STEP_PX = 25;
const CROSSHAIR_STEP_PX = { pressed: 4, held: 12 };

/** Returns a function that gives the crosshair's pixel, or null while the view isn't being used by keyboard. */
export function listenToKeyboard(view, tool) {
  const aim = new Vector2(0.5, 0.5); // from 0 to 1 across the view
  const crosshair = () => aim.clone().multiply(view.size);

  /** The arrows move what the tool moves, if anything, and the view with Shift. */
  function onArrow(direction, { shiftKey, repeat }) {
    if (!shiftKey && tool().nudge) tool().nudge(view, direction);
    else if (shiftKey || !tool().aims) view.drag(direction.multiplyScalar(-VIEW_STEP_PX));
    else
      aim
        .addScaledVector(direction.divide(view.size), CROSSHAIR_STEP_PX[repeat ? "held" : "pressed"])
        .clampScalar(0, 1);
  }

  view.element.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) onArrow(new Vector2(...ARROWS[key]), event);
    else if (key in SLIDES) view.pan(new Vector2(...SLIDES[key]).multiplyScalar(VIEW_STEP_PX));
    else if (key in ZOOMS) view.zoom(ZOOMS[key], crosshair());
    else if (RESETS.includes(key)) view.reset();
    else if (key === "enter" || key === " ") tool().tap(view, crosshair(), event);
    else if (tool().keys?.[key]) tool().keys[key](event);
    else return;
    event.preventDefault();
    view.invalidate();
  });
  view.element.addEventListener("focus", () => view.invalidate());
  view.element.addEventListener("blur", () => view.invalidate());
  return () => (view.element.matches(":focus-visible") ? crosshair() : null);
}
