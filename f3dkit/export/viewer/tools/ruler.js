// The distance between two points, which may be picked in different views.
import { byId, element, figureList } from "../dom.js";
import { Vector3 } from "../three.min.js";

const GRAB_PX = 18;
const SLANT_M = 0.05; // a ruler that runs further than this both across and up is also given in those two parts

export class RulerTool {
  aims = true;
  keys = { escape: () => this.store.set({ ruler: [] }) };

  constructor(store, things) {
    Object.assign(this, { store, things });
    byId("clear-ruler").onclick = this.keys.escape;
  }

  /** A third point starts a new ruler. */
  tap(view, pixel) {
    const [point, { ruler }] = [view.pointAt(pixel), this.store.state];
    if (point) this.store.set({ ruler: [...(ruler.length === 1 ? ruler : []), [...point]] });
  }

  /** An end can be dragged. */
  grab(view, start) {
    const ends = endsOf(this.store.state);
    const held = ends.indexOf(view.near(start, ends, GRAB_PX)[0]);
    if (held < 0) return null;
    return (pixel) => {
      const point = view.pointAt(pixel);
      if (point) this.store.set({ ruler: this.store.state.ruler.with(held, [...point]) });
    };
  }

  lengths(state) {
    const [start, end] = endsOf(state);
    return end ? [{ label: "The ruler", length: start.distanceTo(end) }] : [];
  }

  answer(state) {
    const [start, end] = endsOf(state);
    if (!end) return start && [element("p", {}, "Now pick the other end.")];
    const [across, up] = [Math.hypot(end.x - start.x, end.z - start.z), Math.abs(end.y - start.y)];
    const parts =
      Math.min(across, up) > SLANT_M
        ? [
            ["Across", across],
            ["Up", up],
          ]
        : [];
    const lengths = [["Length", start.distanceTo(end)], ...parts];
    return [figureList(lengths.map(([label, length]) => [label, this.things.figures.length(length)]))];
  }

  marks(state) {
    const [ends, [whole]] = [endsOf(state), this.lengths(state)];
    return [
      { kind: "ruler", shapes: [ends], dots: ends, label: whole && this.things.figures.length(whole.length).value },
    ];
  }
}

const endsOf = ({ ruler }) => ruler.map((point) => new Vector3(...point));
