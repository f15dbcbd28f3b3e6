// The GLB as a three.js scene, in the world frame: metres, y up, the floor at zero.
import { cornersOf, distanceTo, matrixFromRows } from "./boxes.js";
import { FloorMarkings } from "./floor_markings.js";
import { fromPlan } from "./regions.js";
import { isShown } from "./store.js";
import * as THREE from "./three.min.js";

const WALL_DEPTH_M = 0.3; // a window's middle may lie this far behind its wall

export const LAYERS = {
  materials: 0,
  tints: 1, // the objects alone, in flat colours, to draw over a photo
  markings: 2,
};

export async function loadWorld(data) {
  const glb = Uint8Array.from(atob(data.glb), (character) => character.charCodeAt(0));
  return new World((await new THREE.GLTFLoader().parseAsync(glb.buffer, "")).scene, data);
}

class World {
  version = 0; // rises with each change, so that a canvas knows when to draw again
  #nodes = new Map(); // by the object's index
  #owners = new Map(); // by mesh, the index of its object or wall
  #shown = [];

  constructor(model, data) {
    const { walls, height_m } = data.plan;
    model.updateMatrixWorld();
    this.boxes = data.objects.map((object) => matrixFromRows(object.box));
    this.roomMeshes = model.children.filter((node) => !("index" in node.userData)).flatMap(meshesOf);
    this.roomCorners = walls.flatMap((wall) =>
      [0, height_m].flatMap((y) => wall.ends_m.map((end) => fromPlan(end, y))),
    );
    walls.forEach((wall, number) =>
      this.#owners.set(model.getObjectByName(`room-${wall.name}`), this.boxes.length + number),
    );
    meshesOf(model).forEach(prepareMaterial);
    for (const node of model.children.filter((own) => "index" in own.userData)) this.#addObject(node, data);
    if (data.viewpoints.length > 1) this.roomMeshes.forEach(hideTintsBehind);

    const eyes = data.viewpoints.map((own) => new THREE.Vector3().setFromMatrixPosition(matrixFromRows(own.pose)));
    // Points around all that there is to see.
    this.extremes = [...eyes, ...this.boxes.flatMap(cornersOf), ...this.roomMeshes.flatMap(verticesOf)];
    this.bounds = new THREE.Box3().setFromPoints(this.extremes);
    this.markings = new FloorMarkings(model, this.bounds, data, LAYERS.markings);
    this.scene = new THREE.Scene().add(model, ...this.markings.meshes, ...lights(this.bounds));
  }

  update(state) {
    this.#shown = [...this.boxes.keys()].filter((index) => isShown(state, index));
    this.#nodes.forEach((node, index) => (node.visible = isShown(state, index)));
    this.markings.update(state);
    this.version += 1;
  }

  /** The first surface along a ray, as {point, distance, index}, or undefined. The floor has no index. */
  surfaceAlong(ray) {
    const meshes = [...this.#owners.keys()].filter((mesh) => this.#shown.includes(this.#owners.get(mesh)));
    const hit = firstHit(ray, [...meshes, ...this.roomMeshes]);
    return hit && { point: hit.point, distance: hit.distance, index: this.#owners.get(hit.object) };
  }

  /** The index of an object or a wall, or null. A finger that lands between a chair's legs still means the chair. */
  thingAlong(ray) {
    const surface = this.surfaceAlong(ray);
    if (surface?.index < this.boxes.length) return surface.index;
    const boxHits = this.#shown.map((index) => ({ index, distance: distanceTo(this.boxes[index], ray) }));
    const inFront = boxHits.filter(({ distance }) => distance < (surface?.distance ?? Infinity));
    return inFront.sort((a, b) => a.distance - b.distance)[0]?.index ?? surface?.index ?? null;
  }

  isWalledOff(eye, point) {
    const ray = new THREE.Ray(eye, point.clone().sub(eye).normalize());
    return firstHit(ray, this.roomMeshes)?.distance < eye.distanceTo(point) - WALL_DEPTH_M;
  }

  /** Of the room, and of the boxes of the objects in sight. */
  corners() {
    return [...this.roomCorners, ...this.#shown.flatMap((index) => cornersOf(this.boxes[index]))];
  }

  #addObject(node, data) {
    const { index } = node.userData;
    const tint = new THREE.MeshLambertMaterial({ color: data.objects[index].colour });
    this.#nodes.set(index, node);
    for (const mesh of meshesOf(node)) {
      this.#owners.set(mesh, index);
      mesh.castShadow = !mesh.material.transparent;
      addTwin(mesh, tint);
    }
  }
}

const meshesOf = (node) => node.getObjectsByProperty("isMesh", true); // one for each material
const firstHit = (ray, meshes) => new THREE.Raycaster(ray.origin, ray.direction).intersectObjects(meshes, false)[0];

function verticesOf(mesh) {
  const vertex = (_, number) => mesh.localToWorld(mesh.getVertexPosition(number, new THREE.Vector3()));
  return Array.from({ length: mesh.geometry.attributes.position.count }, vertex);
}

function prepareMaterial(mesh) {
  mesh.receiveShadow = true;
  // Pure metal needs an environment map, which takes seconds to prepare where there is no GPU.
  mesh.material.metalness = Math.min(mesh.material.metalness, 0.3);
  if (mesh.material.map) mesh.material.map.anisotropy = 8;
}

/** The same shape in the layer of tints. */
function addTwin(mesh, material) {
  const twin = new THREE.Mesh(mesh.geometry, material);
  twin.layers.set(LAYERS.tints);
  mesh.add(twin);
  return twin;
}

/** A scan has objects round corners, which mustn't show through the walls of a photo. */
function hideTintsBehind(mesh) {
  addTwin(
    mesh,
    new THREE.MeshBasicMaterial({ colorWrite: false, polygonOffset: true, polygonOffsetFactor: 1 }),
  ).renderOrder = -1;
}

/** Together they show a surface at about its own colour. */
function lights(bounds) {
  const middle = bounds.getCenter(new THREE.Vector3());
  const reach = bounds.min.distanceTo(bounds.max) / 2 + 1;
  const sky = new THREE.HemisphereLight("white", "#dedede", 2.1);
  const fill = new THREE.DirectionalLight("white", 0.7); // from the side, so that walls differ
  const sun = new THREE.DirectionalLight("white", 1.6);
  fill.position.set(1, -0.3, 0.4);
  sun.position.set(-0.3, 1, 0.6).multiplyScalar(reach).add(middle);
  sun.target.position.copy(middle);
  sun.castShadow = true;
  Object.assign(sun.shadow, { radius: 3, normalBias: 0.03, bias: -0.0005 }).mapSize.setScalar(1024);
  Object.assign(sun.shadow.camera, { left: -reach, right: reach, bottom: -reach, top: reach, far: 3 * reach });
  [sun, fill, sky].forEach((light) => light.layers.enableAll());
  return [sun, sun.target, fill, sky];
}
