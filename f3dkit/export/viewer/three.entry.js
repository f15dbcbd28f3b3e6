// What three.min.js holds. docs/development.md has the command that builds it.
export {
  Box3, BufferAttribute, DataTexture, DirectionalLight, HemisphereLight, LinearFilter, LinearMipmapLinearFilter,
  MathUtils, Matrix4, Mesh, MeshBasicMaterial, MeshLambertMaterial, PerspectiveCamera, Plane, PlaneGeometry, Ray,
  Raycaster, RepeatWrapping, Scene, Shape, ShapeGeometry, Vector2, Vector3, Vector4, WebGLRenderer,
} from "three";
export { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
