// A view of a flat sheet, which is fitted to the view's element and can be enlarged and slid about.
import { MathUtils, Matrix4, Vector2 } from "../three.min.js";
import { View } from "./view.js";

const MAX_ZOOM = 8;

/** A subclass gives `sheetSize`, in any unit, and `sheetProjection()` into that unit. */
export class FlatView extends View {
  #zoom = 1;
  #middle = new Vector2(0.5, 0.5); // the point of the sheet, from 0 to 1, in the middle of the view

  reset() {
    this.#zoom = 1;
    this.invalidate();
  }

  /** What lies under `pixel` stays there. */
  zoom(factor, pixel) {
    const before = this.#frame();
    const held = pixel.clone().sub(before.corner).divide(before.size);
    this.#zoom = MathUtils.clamp(this.#zoom * factor, 1, MAX_ZOOM);
    this.#middle = held.sub(pixel.clone().addScaledVector(this.size, -0.5).divide(this.#frame().size));
    this.invalidate();
  }

  pan(shift) {
    const { size } = this.#frame();
    this.#middle.sub(shift.clone().divide(size));
    this.invalidate();
  }

  drag(shift) {
    this.pan(shift);
  }

  /** Whether a finger's drag is for the sheet, rather than for scrolling the page. */
  get takesSwipes() {
    return this.#zoom > 1;
  }

  projection() {
    const { corner, pixelsPerUnit } = this.#frame();
    const placing = new Matrix4().makeScale(pixelsPerUnit, pixelsPerUnit, 1).setPosition(corner.x, corner.y, 0);
    return placing.multiply(this.sheetProjection());
  }

  /** Lay the sheet's element out, and return its size in pixels. */
  placeSheet() {
    const { corner, size } = this.#frame();
    const lengths = { left: corner.x, top: corner.y, width: size.x, height: size.y };
    const { style } = this.element.querySelector(".sheet");
    for (const [name, pixels] of Object.entries(lengths)) style[name] = `${pixels}px`;
    return size;
  }

  /** Where the sheet lies. It is slid back if it would leave the view. */
  #frame() {
    const view = this.size;
    const pixelsPerUnit = this.#zoom * Math.min(...view.clone().divide(this.sheetSize));
    const size = this.sheetSize.clone().multiplyScalar(pixelsPerUnit);
    const margin = view.clone().divide(size).multiplyScalar(0.5).clampScalar(0, 0.5);
    this.#middle.clamp(margin, new Vector2(1, 1).sub(margin));
    return { corner: view.multiplyScalar(0.5).sub(size.clone().multiply(this.#middle)), size, pixelsPerUnit };
  }
}
