// The room from outside. Its limits keep the room in sight, and the camera above the floor.
import { matrixFromRows } from "../boxes.js";
import { byId } from "../dom.js";
import { MathUtils, PerspectiveCamera, Vector3 } from "../three.min.js";
import { LAYERS } from "../world.js";
import { Canvas, pixelProjection } from "./canvas.js";
import { NEAR_M, View } from "./view.js";

const { clamp, degToRad } = MathUtils;
const FIELD_DEG = 35; // from the top of the view to its bottom
const HOME = { azimuth: degToRad(8), elevation: degToRad(42) }; // from behind the photo's camera
const ELEVATIONS = [degToRad(10), degToRad(89)];
const ZOOMS = [0.7, 4]; // the whole room fits at 1
const FILL = 0.92; // of the view, when it fits
const PAN_REACH = 0.7; // of the way from the room's middle to its sides
const TURN_PER_PX = degToRad(0.4);
const MARKER_M = 0.25; // the length of the pyramid that stands for the photo's camera

export class OrbitView extends View {
  takesSwipes = false;
  #canvas = new Canvas(byId("orbit"), this.world, () => this.invalidate());
  #camera = new PerspectiveCamera(FIELD_DEG, 1, NEAR_M, 500);
  #viewpoints;
  #orbit;
  #fit;

  constructor(figure, world, { viewpoints }) {
    super(figure, world);
    this.#viewpoints = viewpoints;
    this.#camera.layers.enable(LAYERS.markings);
    this.reset();
  }

  reset() {
    this.#orbit = { ...HOME, zoom: 1, shift: new Vector3() };
    this.invalidate();
  }

  zoom(factor) {
    this.#orbit.zoom = clamp(this.#orbit.zoom * factor, ...ZOOMS);
    this.invalidate();
  }

  drag({ x, y }) {
    this.#orbit.azimuth -= x * TURN_PER_PX;
    this.#orbit.elevation = clamp(this.#orbit.elevation + y * TURN_PER_PX, ...ELEVATIONS);
    this.invalidate();
  }

  pan({ x, y }) {
    const { azimuth, zoom, shift } = this.#orbit;
    const metresPerPx = (2 * Math.tan(degToRad(FIELD_DEG / 2)) * this.#fitted().distance) / zoom / this.size.y;
    const reach = this.world.bounds.getSize(new Vector3()).multiplyScalar(PAN_REACH / 2);
    const step = new Vector3(-x, 0, -y).applyAxisAngle(this.#camera.up, azimuth);
    shift.addScaledVector(step, metresPerPx).clamp(reach.clone().negate(), reach);
    this.invalidate();
  }

  projection() {
    return pixelProjection(this.#placedCamera(), this.size);
  }

  draw() {
    this.#canvas.draw(this.#placedCamera(), this.size);
  }

  marks({ viewpoint }) {
    const {
      camera: { width, height, fx, fy, cx, cy },
      pose,
    } = this.#viewpoints[viewpoint];
    const corner = ([x, y]) => new Vector3((x - cx) / fx, (y - cy) / fy, 1).setLength(MARKER_M);
    const inCamera = [
      new Vector3(),
      ...[
        [0, 0],
        [width, 0],
        [width, height],
        [0, height],
      ].map(corner),
    ];
    const [eye, ...rim] = inCamera.map((point) => point.applyMatrix4(matrixFromRows(pose)));
    return [{ kind: "camera", shapes: rim.map((point, number) => [eye, point, rim.at(number - 1)]) }];
  }

  #placedCamera() {
    const { target, distance } = this.#fitted();
    const { zoom, shift } = this.#orbit;
    const camera = Object.assign(this.#camera, { aspect: this.size.x / this.size.y });
    camera.position
      .copy(target)
      .add(shift)
      .addScaledVector(backward(this.#orbit), distance / zoom);
    camera.lookAt(target.clone().add(shift));
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
    return camera;
  }

  /** What to look at, and from how far, to see everything from the home direction. */
  #fitted() {
    const aspect = this.size.x / this.size.y;
    if (this.#fit?.aspect !== aspect) this.#fit = { aspect, ...fit(this.world, aspect) };
    return this.#fit;
  }
}

/** The unit vector from the target to the camera. */
const backward = ({ azimuth, elevation }) => new Vector3().setFromSphericalCoords(1, Math.PI / 2 - elevation, azimuth);

/** Each side of the view's pyramid is moved in until it touches the scene. The camera is where they meet. */
function fit({ extremes, bounds }, aspect) {
  const back = backward(HOME);
  const right = new Vector3(0, 1, 0).cross(back).normalize();
  const slope = FILL * Math.tan(degToRad(FIELD_DEG / 2));
  const eye = new Vector3();
  const depths = [
    [right, slope * aspect],
    [back.clone().cross(right), slope],
  ].map(([axis, ownSlope]) => {
    const reach = (sign) =>
      extremes.reduce((most, at) => Math.max(most, sign * at.dot(axis) + ownSlope * at.dot(back)), -Infinity);
    eye.addScaledVector(axis, (reach(1) - reach(-1)) / 2);
    return (reach(1) + reach(-1)) / 2 / ownSlope;
  });
  eye.addScaledVector(back, Math.max(...depths) + NEAR_M);
  const distance = Math.max((eye.y - bounds.getCenter(new Vector3()).y) / back.y, 1);
  return { target: eye.addScaledVector(back, -distance), distance };
}
