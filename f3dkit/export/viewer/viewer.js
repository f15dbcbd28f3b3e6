// A scene's page: an orbit view, the view from the camera over the photo, and choosing an object in either.
(async () => {
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("data").textContent);
  const rows = [...document.querySelectorAll("tbody tr")];
  const outlines = [];
  let draw = () => {};

  function choose(index) {
    rows.forEach((row, own) => row.classList.toggle("chosen", own === index));
    outlines.forEach((outline, own) => (outline.visible = own === index));
    if (rows[index]) {
      const [name, , size, distance] = [...rows[index].cells].map((cell) => cell.textContent.trim());
      byId("chosen").textContent = `${name}: ${size}, at ${distance}`;
      const [list, row] = [byId("objects"), rows[index]];
      const below = row.offsetTop - list.scrollTop;
      if (below < row.offsetHeight || below > list.clientHeight - row.offsetHeight) {
        list.scrollTop = row.offsetTop - list.clientHeight / 2;
      }
    } else if (rows.length) {
      byId("chosen").textContent = "Click an object for its size and distance.";
    }
    draw();
  }
  rows.forEach((row, index) => (row.onclick = row.onfocus = () => choose(index)));

  const glb = Uint8Array.from(atob(data.glb), (character) => character.charCodeAt(0));
  const world = (await new THREE.GLTFLoader().parseAsync(glb.buffer, "")).scene;
  const meshes = world.children.filter((node) => node.isMesh);
  const objects = meshes.filter((mesh) => "index" in mesh.userData);
  const bounds = new THREE.Box3().expandByPoint(new THREE.Vector3());
  (objects.length ? objects : meshes).forEach((mesh) => bounds.expandByObject(mesh));
  const middle = bounds.getCenter(new THREE.Vector3()).setY(0.6);
  const reach = Math.max(bounds.getSize(new THREE.Vector3()).length(), 3) + 1.5;

  // Layer 0 is the orbit view. Layer 1, drawn over the photo, has only the objects, in flat colours.
  for (const mesh of meshes.filter((mesh) => !objects.includes(mesh))) {
    mesh.material = new THREE.MeshBasicMaterial({ vertexColors: true });
  }
  for (const mesh of objects) {
    const color = data.colours[mesh.userData.index];
    const tinted = new THREE.Mesh(mesh.geometry, new THREE.MeshLambertMaterial({ color }));
    const edges = new THREE.EdgesGeometry(new THREE.BoxGeometry(...mesh.userData.size));
    const outline = new THREE.LineSegments(edges, new THREE.LineBasicMaterial({ color: "#ffd400", depthTest: false }));
    tinted.layers.set(1);
    outline.layers.enableAll();
    Object.assign(outline, { visible: false, renderOrder: 1 });
    outlines[mesh.userData.index] = outline;
    mesh.add(tinted, outline, new THREE.LineSegments(edges, new THREE.LineBasicMaterial({ color })));
  }
  const grid = new THREE.GridHelper(2 * Math.ceil(reach), 2 * Math.ceil(reach), "#b9bec4", "#b9bec4");
  grid.position.set(Math.round(middle.x), -0.01, Math.round(middle.z));
  const sun = new THREE.DirectionalLight("white", 2);
  const sky = new THREE.HemisphereLight("white", "#999", 2.6);
  sun.position.set(-1, 3, 2);
  [sun, sky].forEach((light) => light.layers.enableAll());

  const { width, height, fx, fy, cx, cy } = data.camera;
  const near = 0.05;
  const photoCamera = new THREE.PerspectiveCamera();
  photoCamera.applyMatrix4(new THREE.Matrix4().set(...data.T_world_camera.flat()));
  photoCamera.rotateX(Math.PI).updateMatrixWorld();
  const sides = [-cx / fx, (width - cx) / fx, cy / fy, (cy - height) / fy];
  photoCamera.projectionMatrix.makePerspective(...sides.map((side) => side * near), near, 200);
  photoCamera.projectionMatrixInverse.copy(photoCamera.projectionMatrix).invert();
  photoCamera.layers.set(1);
  const cone = new THREE.ConeGeometry(0.2, 0.25, 4).rotateY(Math.PI / 4).rotateX(Math.PI / 2).translate(0, 0, -0.125);
  photoCamera.add(new THREE.LineSegments(new THREE.EdgesGeometry(cone), new THREE.LineBasicMaterial({ color: "#222" })));
  const scene = new THREE.Scene().add(world, grid, sun, sky, photoCamera);

  const orbitCamera = new THREE.PerspectiveCamera(40, width / height, near, 500);
  orbitCamera.position.set(0.12, 0.7, 0.85).multiplyScalar(reach * Math.max(1, height / width)).add(middle);
  const controls = new THREE.OrbitControls(orbitCamera, byId("orbit"));
  controls.target.copy(middle);
  controls.update();

  const views = [[byId("orbit"), orbitCamera], [byId("overlay"), photoCamera]].map(([canvas, camera]) => {
    let pressed;
    canvas.addEventListener("pointerdown", (event) => (pressed = event));
    canvas.addEventListener("click", (event) => {
      if (Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > 4) return; // a drag
      const ray = new THREE.Raycaster();
      const place = { x: (2 * event.offsetX) / canvas.clientWidth - 1, y: 1 - (2 * event.offsetY) / canvas.clientHeight };
      ray.setFromCamera(place, camera);
      choose(ray.intersectObjects(objects, false)[0]?.object.userData.index);
    });
    return [canvas, camera, new THREE.WebGLRenderer({ canvas, alpha: true, antialias: true })];
  });
  draw = () => {
    byId("overlay").style.opacity = byId("opacity").value;
    for (const [canvas, camera, renderer] of views) {
      renderer.setDrawingBufferSize(canvas.clientWidth, canvas.clientHeight, devicePixelRatio);
      renderer.render(scene, camera);
    }
  };
  controls.addEventListener("change", draw);
  byId("opacity").oninput = window.onresize = draw;
  draw();
  document.body.dataset.state = "drawn";
})().catch((error) => {
  document.getElementById("chosen").textContent = `This browser can't draw the 3D views: ${error.message}`;
});
