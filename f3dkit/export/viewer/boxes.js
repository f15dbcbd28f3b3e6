// Oriented boxes. Each is the matrix that takes the cube [−0.5, 0.5]³ into the world.
import { Box3, Matrix4, Vector3 } from "./three.min.js";

const CUBE = new Box3(new Vector3().setScalar(-0.5), new Vector3().setScalar(0.5));
// Bits 0, 1 and 2 of a corner's number say whether it lies at +x, +y and +z. The first face is the base.
const FACES = [
  [0, 1, 5, 4],
  [2, 3, 7, 6],
  [0, 1, 3, 2],
  [4, 5, 7, 6],
  [0, 2, 6, 4],
  [1, 3, 7, 5],
];

export const matrixFromRows = (rows) => new Matrix4().set(...rows.flat());

export function cornersOf(box) {
  const corner = (number) => new Vector3(number & 1, (number >> 1) & 1, number >> 2).subScalar(0.5).applyMatrix4(box);
  return Array.from({ length: 8 }, (_, number) => corner(number));
}

export function facesOf(box) {
  const corners = cornersOf(box);
  return FACES.map((face) => face.map((number) => corners[number]));
}

/** Along the ray, or Infinity if it misses. */
export function distanceTo(box, ray) {
  const hit = ray.clone().applyMatrix4(box.clone().invert()).intersectBox(CUBE, new Vector3());
  return hit ? hit.applyMatrix4(box).distanceTo(ray.origin) : Infinity;
}
