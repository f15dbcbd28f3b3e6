// The objects and the walls, which share one list of indices, with their figures and their outlines.
import { facesOf } from "./boxes.js";
import { Figures } from "./figures.js";
import { beforeWall, fromPlan } from "./regions.js";

const SIDES = ["Width", "Height", "Depth"];

export class Things {
  constructor(data, world, store) {
    Object.assign(this, { data, world, store });
    this.names = [...data.plan.pieces, ...data.plan.walls].map(({ name }) => name);
  }

  get figures() {
    return new Figures(this.store.state, this.data.plan.scale_interval);
  }

  /** The scene's JSON before any edit, with the intervals that suit its source of scale. */
  get document() {
    return this.data.documents[this.store.state.measurement === null ? "original" : "measured"];
  }

  /** Undefined for an object. */
  wall(index) {
    return this.data.plan.walls[index - this.data.objects.length];
  }

  /** Whether it is a wall that the photo's edge cuts short. */
  goesOn(index) {
    const { closed, walls } = this.data.plan;
    return !closed && walls.length > 0 && [walls[0], walls.at(-1)].includes(this.wall(index));
  }

  /** What a tape could measure, as {label, length, interval}. */
  lengths(index) {
    if (this.wall(index))
      return [{ label: this.goesOn(index) ? "Length in view" : "Length", length: this.wall(index).length_m }];
    const { size, size_interval } = this.document.objects[index];
    return SIDES.map((label, axis) => ({ label, length: size[axis], interval: size_interval?.[axis] }));
  }

  /** The same as [label, figure] pairs. */
  lengthFigures(index) {
    return this.lengths(index).map(({ label, length, interval }) => [label, this.figures.length(length, interval)]);
  }

  distanceFigure(index) {
    const { translation, distance_interval } = this.document.objects[index];
    return this.figures.length(Math.hypot(...translation), distance_interval);
  }

  /** Polygons of the world. */
  outline(index) {
    const wall = this.wall(index);
    return wall ? [panelOf(wall, 0, wall.length_m, this.data.plan.height_m)] : facesOf(this.world.boxes[index]);
  }

  /** To each other thing that is still there, the nearest first. */
  gapsFrom(index) {
    return this.data.gaps
      .filter(([first, second]) => first === index || second === index)
      .map(([first, second, length, interval, ends]) => ({ to: first + second - index, length, interval, ends }))
      .filter(({ to }) => !this.store.state.deleted.includes(to))
      .sort((a, b) => a.length - b.length);
  }
}

/** A rectangle on a wall, from the floor up. */
function panelOf(wall, start, end, height) {
  return [
    [start, 0],
    [end, 0],
    [end, height],
    [start, height],
  ].map(([along, up]) => fromPlan(beforeWall(wall, along), up));
}
