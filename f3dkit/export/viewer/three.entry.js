// What three.min.js holds. docs/development.md has the command that builds it.
export {
  Box3, BoxGeometry, ConeGeometry, DirectionalLight, EdgesGeometry, GridHelper, HemisphereLight, LineBasicMaterial,
  LineSegments, Matrix4, Mesh, MeshLambertMaterial, PerspectiveCamera, Raycaster, Scene, Vector3, WebGLRenderer,
} from "three";
export { OrbitControls } from "three/addons/controls/OrbitControls.js";
export { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
