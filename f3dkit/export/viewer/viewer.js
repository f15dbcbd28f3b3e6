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
  const meshesOf = (node) => node.getObjectsByProperty("isMesh", true); // one for each material
  const nodes = world.children.filter((node) => meshesOf(node).length);
  const objects = nodes.filter((node) => "index" in node.userData);
  const indexOf = new Map(objects.flatMap((node) => meshesOf(node).map((mesh) => [mesh, node.userData.index])));
  const bounds = new THREE.Box3().expandByPoint(new THREE.Vector3());
  (objects.length ? objects : nodes).forEach((node) => bounds.expandByObject(node));
  const middle = bounds.getCenter(new THREE.Vector3()).setY(0.6);
  const reach = Math.max(bounds.getSize(new THREE.Vector3()).length(), 3) + 1.5;

  // Layer 0 has the materials. Layer 1, drawn over the photo, has only the objects, in flat colours.
  // Layer 2 marks the camera in the orbit view.
  for (const mesh of meshesOf(world)) {
    mesh.receiveShadow = true;
    mesh.castShadow = indexOf.has(mesh) && !mesh.material.transparent;
    // Pure metal needs an environment map, which takes seconds to prepare where there is no GPU.
    mesh.material.metalness = Math.min(mesh.material.metalness, 0.3);
    if (mesh.material.map) mesh.material.map.anisotropy = 8;
  }
  for (const node of objects) {
    const tint = new THREE.MeshLambertMaterial({ color: data.colours[node.userData.index] });
    const tinted = meshesOf(node).map((mesh) => new THREE.Mesh(mesh.geometry, tint));
    const edges = new THREE.EdgesGeometry(new THREE.BoxGeometry(...node.userData.size));
    const outline = new THREE.LineSegments(edges, new THREE.LineBasicMaterial({ color: "#ffd400", depthTest: false }));
    tinted.forEach((mesh) => mesh.layers.set(1));
    outline.layers.enableAll();
    Object.assign(outline, { visible: false, renderOrder: 1 });
    outlines[node.userData.index] = outline;
    node.add(...tinted, outline);
  }
  const grid = new THREE.GridHelper(2 * Math.ceil(reach), 2 * Math.ceil(reach), "#cdd1d6", "#cdd1d6");
  grid.position.set(Math.round(middle.x), -0.01, Math.round(middle.z));

  // These lights together show a surface at about its own colour.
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

  const { width, height, fx, fy, cx, cy } = data.camera;
  const near = 0.05;
  const photoCamera = new THREE.PerspectiveCamera();
  photoCamera.applyMatrix4(new THREE.Matrix4().set(...data.T_world_camera.flat()));
  photoCamera.rotateX(Math.PI).updateMatrixWorld();
  const sides = [-cx / fx, (width - cx) / fx, cy / fy, (cy - height) / fy];
  photoCamera.projectionMatrix.makePerspective(...sides.map((side) => side * near), near, 200);
  photoCamera.projectionMatrixInverse.copy(photoCamera.projectionMatrix).invert();
  const cone = new THREE.ConeGeometry(0.2, 0.25, 4).rotateY(Math.PI / 4).rotateX(Math.PI / 2).translate(0, 0, -0.125);
  const marker = new THREE.LineSegments(new THREE.EdgesGeometry(cone), new THREE.LineBasicMaterial({ color: "#222" }));
  marker.layers.set(2);
  photoCamera.add(marker);
  const scene = new THREE.Scene().add(world, grid, sun, sun.target, fill, sky, photoCamera);

  const orbitCamera = new THREE.PerspectiveCamera(40, width / height, near, 500);
  orbitCamera.position.set(0.1, 0.62, 0.85).multiplyScalar(reach * Math.max(1, height / width)).add(middle);
  orbitCamera.layers.enable(2);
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
      choose(indexOf.get(ray.intersectObjects([...indexOf.keys()], false)[0]?.object));
    });
    const renderer = new THREE.WebGLRenderer({ canvas, alpha: true, antialias: true });
    renderer.shadowMap.enabled = true;
    return [canvas, camera, renderer];
  });
  draw = () => {
    byId("overlay").style.opacity = byId("opacity").value;
    photoCamera.layers.set(byId("materials").checked ? 0 : 1);
    for (const [canvas, camera, renderer] of views) {
      renderer.setDrawingBufferSize(canvas.clientWidth, canvas.clientHeight, devicePixelRatio);
      renderer.render(scene, camera);
    }
  };
  controls.addEventListener("change", draw);
  byId("opacity").oninput = window.onresize = draw;
  byId("materials").onchange = () => {
    byId("opacity").value = byId("materials").checked ? 1 : byId("opacity").defaultValue;
    draw();
  };
  draw();
  document.body.dataset.state = "drawn";
})().catch((error) => {
  document.getElementById("chosen").textContent = `This browser can't draw the 3D views: ${error.message}`;
});
