// What the three views share. A pixel is a Vector2 of CSS pixels from the top left of the view's element.
import { Plane, Ray, Vector2, Vector3, Vector4 } from "../three.min.js";

export const NEAR_M = 0.05;
const FLOOR = new Plane(new Vector3(0, 1, 0));
const SNAP_PX = 9;
const SNAP_BEHIND_M = 0.25; // a corner that is further than this behind what covers it is hidden

/**
 * A subclass gives `projection()`, `draw(state)`, `reset()`, `zoom(factor, pixel)`, `pan(shift)` and `drag(shift)`.
 * Its projection takes a point of the world to (x·w, y·w, depth·w, w), with depth from −1 to 1.
 */
export class View {
  /** Set by the stage: asks for the view to be drawn again. */
  invalidate = () => {};

  constructor(figure, world) {
    Object.assign(this, { figure, world, element: figure.querySelector(".view") });
  }

  get size() {
    return new Vector2(this.element.clientWidth, this.element.clientHeight);
  }

  pixelOf({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return new Vector2(clientX - left, clientY - top);
  }

  /** The pixels of a polygon, a line or a point, without what lies behind the camera. */
  project(points, projection = this.projection()) {
    const corners = points.map(({ x, y, z }) => new Vector4(x, y, z, 1).applyMatrix4(projection));
    const inFront = corners.flatMap((corner, number) => {
      const next = corners[(number + 1) % corners.length];
      const crosses = corner.w >= NEAR_M !== next.w >= NEAR_M;
      const crossing = crosses ? [corner.clone().lerp(next, (NEAR_M - corner.w) / (next.w - corner.w))] : [];
      return corner.w >= NEAR_M ? [corner, ...crossing] : crossing;
    });
    return inFront.map(({ x, y, w }) => new Vector2(x / w, y / w));
  }

  rayThrough({ x, y }) {
    const inverse = this.projection().invert();
    const [near, far] = [-1, 1].map((depth) => new Vector3(x, y, depth).applyMatrix4(inverse));
    return new Ray(near, far.sub(near).normalize());
  }

  /** Null above the horizon. */
  floorAt(pixel) {
    return this.rayThrough(pixel).intersectPlane(FLOOR, new Vector3());
  }

  thingAt(pixel) {
    return this.world.thingAlong(this.rayThrough(pixel));
  }

  /** What the pixel shows, or null. People measure from corner to corner, so a corner that is near takes its place. */
  pointAt(pixel) {
    const isInSight = (corner) => {
      const ray = this.rayThrough(this.project([corner])[0]);
      return !(this.world.surfaceAlong(ray)?.distance < corner.distanceTo(ray.origin) - SNAP_BEHIND_M);
    };
    const corner = this.near(pixel, this.world.corners()).find(isInSight);
    return corner ?? this.world.surfaceAlong(this.rayThrough(pixel))?.point ?? null;
  }

  /** Those of the points that appear within reach of a pixel, the nearest first. */
  near(pixel, points, reachPx = SNAP_PX) {
    const projection = this.projection();
    const offsets = new Map(points.map((point) => [point, this.project([point], projection)[0]?.distanceTo(pixel)]));
    return points.filter((point) => offsets.get(point) <= reachPx).sort((a, b) => offsets.get(a) - offsets.get(b));
  }

  /** Its own, beneath those of the tools. */
  marks() {
    return [];
  }
}
