// The controls that each stand for one field of the state.
import { byId } from "../dom.js";

const NARROW = matchMedia("(max-width: 899px)"); // as in scene.css: there is room for only one view
const TINT_OPACITY = 0.7;

export function connectSettings(store) {
  const radios = [...document.querySelectorAll("[name=layout], [name=tool], [name=units]")];
  const [opacity, materials, viewpoint] = ["opacity", "materials", "viewpoint"].map(byId);
  radios.forEach((radio) => (radio.onchange = () => store.set({ [radio.name]: radio.value })));
  opacity.oninput = () => store.set({ opacity: +opacity.value });
  materials.onchange = () => store.set({ materials: materials.checked, opacity: materials.checked ? 1 : TINT_OPACITY });
  viewpoint.onchange = () => store.set({ viewpoint: viewpoint.selectedIndex });

  function show() {
    const { state } = store;
    const shown = { ...state, layout: NARROW.matches && state.layout === "all" ? "photo" : state.layout };
    radios.forEach((radio) => (radio.checked = radio.value === shown[radio.name]));
    Object.assign(document.body.dataset, { layout: shown.layout, tool: state.tool, units: state.units });
    opacity.value = state.opacity;
    materials.checked = state.materials;
    viewpoint.selectedIndex = state.viewpoint;
  }
  store.watch(["layout", "tool", "units", "opacity", "materials", "viewpoint"], show);
  NARROW.addEventListener("change", show);
}
