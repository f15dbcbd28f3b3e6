// What the 3D view paints on the floor: a grid along the walls, and hatching where no photo saw it.
import { FOOT_M } from "./figures.js";
import { inFrame } from "./regions.js";
import * as THREE from "./three.min.js";

const TILE_PX = 128;
const LINE_PX = 4;
const HATCH_M = 0.15;
const MARGIN_M = 0.5; // of the grid around a scene that has no floor

export class FloorMarkings {
  #grid;
  #unseen;

  constructor(model, bounds, data, layer) {
    const floor = model.getObjectByName("room-floor")?.geometry.clone();
    // A method that finds no planes gives a bumpy surface instead, which would cover the grid.
    const layout = model.getObjectByName("room");
    if (layout) Object.assign(layout, { renderOrder: -1 }).material.depthWrite = false;
    this.#grid = marking(floor ?? groundUnder(bounds), data.grid, gridTexel);
    this.#unseen = marking(flatGeometry(data.unseen_m), data.grid, hatchTexel);
    this.#unseen.material.map.repeat.setScalar(1 / HATCH_M);
    this.meshes = [this.#grid, this.#unseen];
    this.meshes.forEach((mesh) => mesh.layers.set(layer));
  }

  update({ scale, units, tool }) {
    this.#grid.material.map.repeat.setScalar(scale / (units === "metric" ? 1 : FOOT_M));
    this.#unseen.visible = tool === "box";
  }
}

/** Blue shows on light floors and on dark ones. */
function gridTexel(column, row) {
  const fromLine = Math.min(column, row, TILE_PX - 1 - column, TILE_PX - 1 - row);
  return [20, 90, 220, fromLine < LINE_PX / 2 ? 170 : 0];
}

const hatchTexel = (column, row) => ((column + row) % TILE_PX < TILE_PX / 5 ? [60, 60, 60, 190] : [235, 235, 235, 150]);

function groundUnder(bounds) {
  const [size, middle] = [bounds.getSize(new THREE.Vector3()), bounds.getCenter(new THREE.Vector3())];
  const ground = new THREE.PlaneGeometry(size.x + 2 * MARGIN_M, size.z + 2 * MARGIN_M);
  return ground.rotateX(-Math.PI / 2).translate(middle.x, 0, middle.z);
}

/** From polygons, each of which is its outer ring and then its holes, in plan. */
function flatGeometry(polygons) {
  const shapeOf = (ring) => new THREE.Shape(ring.map((point) => new THREE.Vector2(...point)));
  const shapes = polygons.map(([outer, ...holes]) => Object.assign(shapeOf(outer), { holes: holes.map(shapeOf) }));
  return new THREE.ShapeGeometry(shapes).rotateX(-Math.PI / 2);
}

/** A tile repeated over the geometry, from the grid's origin and along its direction. */
function marking(geometry, { origin_m, along }, texelAt) {
  const { position } = geometry.attributes;
  const uv = new THREE.BufferAttribute(new Float32Array(2 * position.count), 2);
  for (let vertex = 0; vertex < position.count; vertex++) {
    uv.setXY(vertex, ...inFrame([position.getX(vertex), -position.getZ(vertex)], origin_m, along));
  }
  const texels = Array.from({ length: TILE_PX ** 2 }, (_, at) => texelAt(at % TILE_PX, Math.floor(at / TILE_PX)));
  const map = Object.assign(new THREE.DataTexture(Uint8Array.from(texels.flat()), TILE_PX, TILE_PX), {
    wrapS: THREE.RepeatWrapping,
    wrapT: THREE.RepeatWrapping,
    magFilter: THREE.LinearFilter,
    minFilter: THREE.LinearMipmapLinearFilter,
    generateMipmaps: true,
    anisotropy: 8,
    needsUpdate: true,
  });
  const overFloor = {
    transparent: true,
    depthWrite: false,
    polygonOffset: true,
    polygonOffsetFactor: -1,
    polygonOffsetUnits: -2,
  };
  return new THREE.Mesh(geometry.setAttribute("uv", uv), new THREE.MeshBasicMaterial({ map, ...overFloor }));
}
