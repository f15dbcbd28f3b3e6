// A photo, with the scene drawn over it from its camera.
import { matrixFromRows } from "../boxes.js";
import { byId } from "../dom.js";
import { PerspectiveCamera, Vector2, Vector3 } from "../three.min.js";
import { LAYERS } from "../world.js";
import { Canvas, pixelProjection } from "./canvas.js";
import { FlatView } from "./flat_view.js";
import { NEAR_M } from "./view.js";

const FAR_M = 200;

export class PhotoView extends FlatView {
  #canvas = new Canvas(byId("overlay"), this.world, () => this.invalidate());
  #cameras;
  #camera;

  constructor(figure, world, store, { viewpoints }) {
    super(figure, world);
    this.#cameras = viewpoints.map(cameraOf);
    store.watch(["viewpoint"], ({ viewpoint }) => {
      const { camera } = viewpoints[viewpoint];
      this.#camera = this.#cameras[viewpoint];
      this.sheetSize = new Vector2(camera.width, camera.height);
      figure.querySelectorAll("img").forEach((image) => (image.hidden = +image.dataset.viewpoint !== viewpoint));
      this.reset();
    });
  }

  sheetProjection() {
    return pixelProjection(this.#camera, this.sheetSize);
  }

  draw({ opacity, materials }) {
    const size = this.placeSheet();
    this.#canvas.element.style.opacity = opacity;
    this.#camera.layers.set(materials ? LAYERS.materials : LAYERS.tints);
    this.#canvas.draw(this.#camera, size);
  }

  /** The present viewpoint if it shows an object's middle, else the one that has it nearest its own. */
  viewpointFor(index, present) {
    const middle = new Vector3().setFromMatrixPosition(this.world.boxes[index]);
    const offsets = this.#cameras.map((camera) => {
      const { x, y, z } = middle.clone().project(camera);
      const offset = Math.max(Math.abs(x), Math.abs(y)); // 1 at the photo's edge
      return offset < 1 && Math.abs(z) < 1 && !this.world.isWalledOff(camera.position, middle) ? offset : Infinity;
    });
    const least = Math.min(...offsets);
    return offsets[present] < Infinity || least === Infinity ? present : offsets.indexOf(least);
  }
}

function cameraOf({ camera: { width, height, fx, fy, cx, cy }, pose }) {
  const camera = new PerspectiveCamera();
  camera.applyMatrix4(matrixFromRows(pose));
  camera.rotateX(Math.PI).updateMatrixWorld(); // three.js looks along −z, with y up
  const sides = [-cx / fx, (width - cx) / fx, cy / fy, (cy - height) / fy];
  camera.projectionMatrix.makePerspective(...sides.map((side) => side * NEAR_M), NEAR_M, FAR_M);
  return camera;
}
