// The floor plan, which Python has drawn as SVG. Its figures are rewritten here, to follow the scale and the units.
import { byId } from "../dom.js";
import { Figures, FOOT_M, lengthText } from "../figures.js";
import { beforeWall, fromPlan, inFrame, Rectangle, Region, toPlan } from "../regions.js";
import { isShown } from "../store.js";
import { MathUtils, Matrix4, Vector2 } from "../three.min.js";
import { FlatView } from "./flat_view.js";

const HEIGHT_M = 50; // from which it looks down
const REACH_PX = 6; // by which a tap may miss a thin thing
const BAR_PX = 90; // the scale bar's greatest length
const BAR_LENGTHS = {
  metric: [10, 5, 2, 1, 0.5, 0.2, 0.1, 0.05],
  imperial: [50, 20, 10, 5, 2, 1, 0.5, 0.25].map((feet) => feet * FOOT_M),
};

export class PlanView extends FlatView {
  #footprints;

  constructor(figure, world, store, { plan, drawing }) {
    super(figure, world);
    Object.assign(this, { store, plan, drawing, sheetSize: new Vector2(...drawing.view_box.slice(2)) });
    this.#footprints = plan.pieces.map((piece) => new Region(piece.footprint_m));
    const each = (selector, change) => figure.querySelectorAll(selector).forEach(change);
    store.watch(["scale", "measurement", "units"], (state) => {
      const figures = new Figures(state, plan.scale_interval);
      each("[data-length-m]", (text) => (text.textContent = figures.length(+text.dataset.lengthM).value));
      each("[data-area-m2]", (text) => (text.textContent = figures.area(+text.dataset.areaM2).value));
    });
    store.watch(["hidden", "deleted"], (state) => {
      each("[data-object]", (part) => (part.style.display = isShown(state, +part.dataset.object) ? "" : "none"));
    });
  }

  sheetProjection() {
    const {
      view_box: [left, top],
      T_svg_world: [[xx, xz, x0], [yx, yz, y0]],
    } = this.drawing;
    return new Matrix4().set(xx, 0, xz, x0 - left, yx, 0, yz, y0 - top, 0, -1 / HEIGHT_M, 0, 0, 0, 0, 0, 1);
  }

  draw({ scale, units }) {
    this.placeSheet();
    const pixelsPerM = 1 / this.#metresPerPx() / scale;
    const barM = BAR_LENGTHS[units].find((metres) => metres * pixelsPerM <= BAR_PX) ?? BAR_LENGTHS[units].at(-1);
    byId("scale-bar").textContent = units === "metric" ? `${barM} m` : lengthText(barM, units);
    byId("scale-bar").style.width = `${barM * pixelsPerM}px`;
  }

  /** The smallest of the pieces at the pixel, so a lamp before its table, or else the nearest thing within reach. */
  thingAt(pixel) {
    const { pieces, walls } = this.plan;
    const floorArea = (index) => this.world.boxes[index].determinant() / (pieces[index].top_m - pieces[index].bottom_m);
    const shown = [...pieces.keys()]
      .filter((index) => isShown(this.store.state, index))
      .sort((a, b) => floorArea(a) - floorArea(b));
    const side = 2 * REACH_PX * this.#metresPerPx();
    const reach = new Rectangle(toPlan(this.floorAt(pixel)), 0, side, side);
    const wall = walls.findIndex(({ ends_m }) => reach.meets(ends_m));
    const piece =
      shown.find((index) => this.#footprints[index].contains(reach.centre)) ??
      shown.find((index) => this.#footprints[index].overlaps(reach));
    return piece ?? (wall < 0 ? null : pieces.length + wall);
  }

  /** On the floor: at a corner that is near, or else on a wall that is. */
  pointAt(pixel) {
    const point = this.floorAt(pixel);
    const corners = this.world.corners().map((corner) => corner.clone().setY(0));
    const onWalls = this.plan.walls.map((wall) => {
      const [left, right] = wall.ends_m;
      const [along] = inFrame(
        toPlan(point),
        left,
        right.map((end, axis) => (end - left[axis]) / wall.length_m),
      );
      return fromPlan(beforeWall(wall, MathUtils.clamp(along, 0, wall.length_m)));
    });
    return this.near(pixel, corners)[0] ?? this.near(pixel, onWalls)[0] ?? point;
  }

  #metresPerPx() {
    return this.floorAt(new Vector2(0, 0)).distanceTo(this.floorAt(new Vector2(1, 0)));
  }
}
