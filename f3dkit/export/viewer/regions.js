// Flat geometry in plan. A point is [right, ahead] of the camera, which is the world's (x, −z).
// A region is a list of rings, which the even-odd rule fills.
import { Vector3 } from "./three.min.js";

export const fromPlan = ([x, y], height = 0) => new Vector3(x, height, -y);
export const toPlan = ({ x, z }) => [x, -z];
export const direction = (degrees) => [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
export const headingOf = ([x, y]) => (Math.atan2(y, x) * 180) / Math.PI;

/** A point's coordinates along a unit direction from `origin`, and to the left of it. */
export function inFrame([x, y], [originX, originY], [alongX, alongY]) {
  return [(x - originX) * alongX + (y - originY) * alongY, (y - originY) * alongX - (x - originX) * alongY];
}

/** The point that is so far along a wall from its left end, and so far before it. */
export function beforeWall({ ends_m: [left, right], length_m }, along, before = 0) {
  const [x, y] = [(right[0] - left[0]) / length_m, (right[1] - left[1]) / length_m];
  return [left[0] + along * x + before * y, left[1] + along * y - before * x];
}

export const sidesOf = (rings) => rings.flatMap((ring) => ring.map((point, number) => [ring.at(number - 1), point]));

export class Region {
  constructor(rings) {
    this.sides = sidesOf(rings ?? []);
  }

  contains([x, y]) {
    const isCrossed = ([[x1, y1], [x2, y2]]) => y1 > y !== y2 > y && x < x1 + ((y - y1) / (y2 - y1)) * (x2 - x1);
    return this.sides.filter(isCrossed).length % 2 === 1;
  }

  overlaps(rectangle) {
    return this.sides.some((side) => rectangle.meets(side)) || this.contains(rectangle.centre);
  }

  covers(rectangle) {
    return this.contains(rectangle.centre) && !this.sides.some((side) => rectangle.meets(side));
  }
}

export class Rectangle {
  /** Its width lies `headingDeg` anticlockwise from the plan's x. */
  constructor(centre, headingDeg, width, depth) {
    Object.assign(this, { centre, along: direction(headingDeg), halfWidth: width / 2, halfDepth: depth / 2 });
  }

  /** Whether any part of a segment is in it: whether neither of its axes, nor the segment's normal, parts the two. */
  meets([start, end]) {
    const { centre, along, halfWidth, halfDepth } = this;
    const [x1, y1] = inFrame(start, centre, along);
    const [x2, y2] = inFrame(end, centre, along);
    if (Math.min(x1, x2) > halfWidth || Math.max(x1, x2) < -halfWidth) return false;
    if (Math.min(y1, y2) > halfDepth || Math.max(y1, y2) < -halfDepth) return false;
    return Math.abs(x1 * y2 - x2 * y1) <= halfWidth * Math.abs(y2 - y1) + halfDepth * Math.abs(x2 - x1);
  }
}
