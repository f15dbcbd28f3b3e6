// Choosing an object or a wall, for its figures and its gap to another, and to hide or delete it.
import { byId, element, figureList } from "../dom.js";
import { beforeWall, fromPlan } from "../regions.js";

const STRETCH_DEPTH_M = 0.3; // of the strip of floor that marks a stretch of wall

export class ChooseTool {
  keys = { h: () => this.#toggleHidden(), delete: () => this.#delete(), escape: () => this.choose(null) };

  constructor(store, things, photoView) {
    Object.assign(this, { store, things, photoView });
    byId("hide").onclick = () => this.#toggleHidden();
    byId("delete").onclick = () => {
      this.#delete();
      byId("undo").focus({ preventScroll: true });
    };
    byId("gap-to").onchange = ({ target }) => store.set({ gapTo: target.value ? +target.value : null });
    store.watch(["chosen", "gapTo", "hidden", "deleted", "scale", "units"], (state) => this.#showControls(state));
  }

  /** With Shift, the thing becomes the other end of the gap. */
  tap(view, pixel, { shiftKey }) {
    const [index, { chosen }] = [view.thingAt(pixel), this.store.state];
    if (shiftKey && chosen !== null) this.store.set({ gapTo: index });
    else this.choose(index, view === this.photoView);
  }

  /** The photo changes to one that shows the object, unless the user has just pointed at it there. */
  choose(index, keepsPhoto = false) {
    let { viewpoint } = this.store.state;
    if (this.#isObject(index) && !keepsPhoto) viewpoint = this.photoView.viewpointFor(index, viewpoint);
    this.store.set({ tool: "choose", chosen: index, gapTo: null, viewpoint });
  }

  /** What the user could correct. */
  lengths({ chosen }) {
    const { things } = this;
    if (chosen === null || things.goesOn(chosen)) return [];
    return things
      .lengths(chosen)
      .map(({ label, length }) => ({ label: `${label} of ${things.names[chosen]}`, length }));
  }

  answer({ chosen, hidden }) {
    const { things } = this;
    if (chosen === null) return null;
    const wall = things.wall(chosen);
    const score = wall ? "" : `score ${things.document.objects[chosen].score.toFixed(2)}`;
    const heading = element(
      "p",
      {},
      element("b", {}, things.names[chosen]),
      " ",
      element("small", {}, score, hidden.includes(chosen) && ", hidden"),
    );
    const more = wall
      ? wall.stretches.map((own) => this.#stretchFigure(own))
      : [["Distance", things.distanceFigure(chosen)]];
    const gap = this.#gap();
    return [
      heading,
      figureList([...things.lengthFigures(chosen), ...more]),
      wall?.stretches.length === 0 && element("p", {}, "No stretch of it is free."),
      gap &&
        element(
          "p",
          {},
          `Gap to ${things.names[gap.to]}: `,
          element("b", {}, things.figures.sentence(gap.length, gap.interval)),
        ),
    ];
  }

  marks({ chosen }) {
    const { things } = this;
    if (chosen === null) return [];
    const marks = [{ kind: "chosen", shapes: things.outline(chosen), label: things.names[chosen] }];
    const [wall, gap] = [things.wall(chosen), this.#gap()];
    for (const { state, start_m, end_m } of wall?.stretches ?? []) {
      const corners = [
        [start_m, 0],
        [end_m, 0],
        [end_m, STRETCH_DEPTH_M],
        [start_m, STRETCH_DEPTH_M],
      ];
      marks.push({ kind: state, shapes: [corners.map((corner) => fromPlan(beforeWall(wall, ...corner)))] });
    }
    if (!gap) return marks;
    const ends = this.#heightsOf([chosen, gap.to].sort((a, b) => a - b)).map((height, end) =>
      fromPlan(gap.ends[end], height),
    );
    const line = {
      kind: "ruler",
      shapes: [ends],
      dots: ends,
      label: things.figures.length(gap.length, gap.interval).value,
    };
    return [{ kind: "other", shapes: things.outline(gap.to) }, { ...marks[0], label: "" }, ...marks.slice(1), line];
  }

  #isObject(index) {
    return index !== null && !this.things.wall(index);
  }

  #gap() {
    const { chosen, gapTo } = this.store.state;
    return gapTo === null ? undefined : this.things.gapsFrom(chosen).find(({ to }) => to === gapTo);
  }

  /** At which two things are nearest. It is one height, unless one is wholly above the other. */
  #heightsOf(pair) {
    const { pieces, height_m } = this.things.data.plan;
    const spans = pair.map((index) => pieces[index] ?? { bottom_m: 0, top_m: height_m });
    const middle = (Math.max(...spans.map((own) => own.bottom_m)) + Math.min(...spans.map((own) => own.top_m))) / 2;
    return spans.map(({ bottom_m, top_m }) => Math.min(Math.max(middle, bottom_m), top_m));
  }

  #stretchFigure({ state, length_m }) {
    return [state === "free" ? "Free" : "Unknown", this.things.figures.length(length_m)];
  }

  #toggleHidden() {
    const { chosen, hidden } = this.store.state;
    if (!this.#isObject(chosen)) return;
    this.store.set({ hidden: hidden.includes(chosen) ? hidden.filter((own) => own !== chosen) : [...hidden, chosen] });
  }

  #delete() {
    const { chosen, deleted } = this.store.state;
    if (this.#isObject(chosen)) this.store.edit({ deleted: [...deleted, chosen], chosen: null, gapTo: null });
  }

  #showControls({ chosen, gapTo, hidden }) {
    const { things } = this;
    const options = things.gapsFrom(chosen).map(({ to, length, interval }) => {
      return new Option(
        `${things.names[to]}: ${things.figures.length(length, interval).value}`,
        to,
        false,
        to === gapTo,
      );
    });
    byId("gap-to").replaceChildren(new Option("Gap to…", ""), ...options);
    byId("gap-to").hidden = !options.length;
    byId("hide").hidden = byId("delete").hidden = !this.#isObject(chosen);
    byId("hide").textContent = hidden.includes(chosen) ? "Show" : "Hide";
  }
}
