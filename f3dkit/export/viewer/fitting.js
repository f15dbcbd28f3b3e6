// Where a box can stand. A place is {centre, heading}, in plan and in degrees, and a size is [width, height, depth].
import { beforeWall, headingOf, Rectangle, Region } from "./regions.js";

const WALL_STEP_M = 0.01;
const FLOOR_SAMPLES = 2500; // centres tried away from the walls, at each heading
const TURN_STEP_DEG = 15;

export class Floor {
  /** `plan` is Python's `plan_document`. The pieces with `deleted` indices are left out. */
  constructor(plan, touchM, deleted = []) {
    Object.assign(this, { plan, touchM, inside: new Region(plan.floor_m), seen: new Region(plan.seen_m) });
    this.pieces = plan.pieces
      .map((piece, index) => ({
        ...piece,
        index,
        footprint: new Region(piece.footprint_m),
        way: new Region(piece.clearance_m),
      }))
      .filter(({ index }) => !deleted.includes(index));
  }

  /**
   * The rule of plan/trial.py. `state` is "free", "unknown" or "blocked".
   * Each of `blockers` is {name, index, isWay}; the ceiling and "outside" have no index.
   */
  trial([width, height, depth], { centre, heading }) {
    const { plan, touchM } = this;
    const box = new Rectangle(centre, heading, width - 2 * touchM, depth - 2 * touchM);
    const blockers = this.pieces.flatMap(({ name, index, is_obstacle, bottom_m, footprint, way }) => {
      if (is_obstacle && bottom_m < height && footprint.overlaps(box)) return [{ name, index }];
      return way.overlaps(box) ? [{ name, index, isWay: true }] : [];
    });
    const walls = plan.walls.flatMap(({ name, ends_m }, number) =>
      box.meets(ends_m) ? [{ name, index: plan.pieces.length + number }] : [],
    );
    blockers.push(...walls);
    if (plan.height_m !== null && height > plan.height_m) blockers.push({ name: "ceiling" });
    if (plan.closed && !walls.length && !this.inside.overlaps(box)) blockers.push({ name: "outside" });
    return { state: blockers.length ? "blocked" : this.seen.covers(box) ? "free" : "unknown", blockers };
  }

  /**
   * {verdict, places, isSure}, as in plan/fitting.py, which is exact where this tries places in steps.
   * The verdict is "fits", "no", or "unknown" if only floor that no photo shows could hold the box.
   */
  fit(size) {
    const { verdict, places } = this.search(size);
    if (!this.plan.scale_interval) return { verdict, places, isSure: null };
    const [least, most] = this.plan.scale_interval;
    const factors = { fits: [most], unknown: [least, most], no: [least] }[verdict];
    const isSure = factors.every((factor) => this.search(size.map((side) => side * factor)).verdict === verdict);
    return { verdict, places, isSure };
  }

  /** The same, at this one scale. */
  search(size) {
    if (this.plan.height_m !== null && size[1] > this.plan.height_m) return { verdict: "no", places: [] };
    // In an open room, a wall that isn't seen only joins two others along the line of sight.
    const walls = this.plan.walls.filter((wall) => this.plan.closed || seenLength(wall) > this.touchM);
    for (const [verdict, region] of [
      ["fits", this.seen],
      ["unknown", this.inside],
    ]) {
      const holds = (place) =>
        region.covers(
          new Rectangle(place.centre, place.heading, size[0] - 2 * this.touchM, size[2] - 2 * this.touchM),
        ) && this.trial(size, place).state !== "blocked";
      const againstWalls = walls.flatMap((wall) => runsAlong(wall, size, holds)).sort((a, b) => b.play - a.play);
      const places = againstWalls.length ? againstWalls : this.#inTheOpen(region, holds);
      if (places.length) return { verdict, places };
    }
    return { verdict: this.plan.closed ? "no" : "unknown", places: [] };
  }

  /** At most one place, along a wall if it can be, and amid the others that would do. */
  #inTheOpen(region, holds) {
    const centres = gridOver(region);
    const along = this.plan.walls.map(wallHeading).flatMap((heading) => [heading, heading + 90]);
    const turns = Array.from({ length: 180 / TURN_STEP_DEG }, (_, step) => (along[0] ?? 0) + step * TURN_STEP_DEG);
    const distinct = new Map([...along, ...turns].map((heading) => [Math.round(heading + 360) % 180, heading]));
    for (const heading of distinct.values()) {
      const places = centres.map((centre) => ({ centre, heading })).filter(holds);
      if (places.length) return [places[places.length >> 1]];
    }
    return [];
  }
}

const seenLength = ({ length_m, unseen_m }) => unseen_m.reduce((left, [start, end]) => left - (end - start), length_m);
const wallHeading = ({ ends_m: [left, right] }) => headingOf([right[0] - left[0], right[1] - left[1]]);

/** The middle of each stretch along which the box can slide with its back to the wall. */
function runsAlong(wall, [width, , depth], holds) {
  const placeAt = (along) => ({ centre: beforeWall(wall, along, depth / 2), heading: wallHeading(wall) });
  const runs = [];
  let run = null;
  for (let along = width / 2; along <= wall.length_m - width / 2 + WALL_STEP_M / 2; along += WALL_STEP_M) {
    if (!holds(placeAt(along))) run = null;
    else if (run) run.push(along);
    else runs.push((run = [along]));
  }
  return runs.map((own) => ({ ...placeAt(own[own.length >> 1]), play: own.length * WALL_STEP_M }));
}

function gridOver(region) {
  const side = Math.sqrt(FLOOR_SAMPLES);
  const [xs, ys] = [0, 1].map((axis) => {
    const values = region.sides.map(([point]) => point[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return Array.from({ length: side }, (_, step) => least + ((step + 0.5) / side) * (most - least));
  });
  return xs.flatMap((x) => ys.map((y) => [x, y])).filter((point) => region.contains(point));
}
