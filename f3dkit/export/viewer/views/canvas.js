// A WebGL canvas that draws only when its picture would differ, and again when a lost context comes back.
import { byId } from "../dom.js";
import { Matrix4, WebGLRenderer } from "../three.min.js";

const MAX_SIDE_PX = 2048;

export class Canvas {
  #renderer; // made at the first drawing, since a phone shows one view at a time; null if that failed
  #picture;
  #shadows;

  constructor(element, world, invalidate) {
    Object.assign(this, { element, world });
    element.addEventListener("webglcontextrestored", () => {
      this.#picture = this.#shadows = undefined;
      invalidate();
    });
  }

  /** `size` is in CSS pixels. */
  draw(camera, size) {
    const picture = [
      this.world.version,
      camera.layers.mask,
      ...size,
      devicePixelRatio,
      ...clipFromWorld(camera).elements,
    ].join();
    if (this.#renderer === undefined) this.#renderer = makeRenderer(this.element);
    if (!this.#renderer || picture === this.#picture) return;
    const shadows = [this.world.version, camera.layers.mask].join();
    this.#renderer.shadowMap.needsUpdate = shadows !== this.#shadows;
    [this.#picture, this.#shadows] = [picture, shadows];
    const buffer = size
      .clone()
      .multiplyScalar(Math.min(devicePixelRatio, 2, MAX_SIDE_PX / Math.max(...size)))
      .round();
    if (buffer.x !== this.element.width || buffer.y !== this.element.height) this.#renderer.setSize(...buffer, false);
    this.#renderer.render(this.world.scene, camera);
  }
}

/** From the world to the pixels of a picture of this size, as `View` wants it. */
export function pixelProjection(camera, { x: width, y: height }) {
  const viewport = new Matrix4().makeScale(width / 2, -height / 2, 1).setPosition(width / 2, height / 2, 0);
  return viewport.multiply(clipFromWorld(camera));
}

const clipFromWorld = (camera) => camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);

function makeRenderer(canvas) {
  try {
    const renderer = new WebGLRenderer({ canvas, alpha: true, antialias: true });
    Object.assign(renderer.shadowMap, { enabled: true, autoUpdate: false });
    return renderer;
  } catch {
    byId("no-webgl").hidden = false;
    return null;
  }
}
