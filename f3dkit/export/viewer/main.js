// A scene's page: three views of one world, three tools that work in each, and the panels beside them.
import { byId } from "./dom.js";
import { connectEdits } from "./panels/edits.js";
import { connectLists } from "./panels/lists.js";
import { connectSettings } from "./panels/settings.js";
import { initialState, Store } from "./store.js";
import { Things } from "./things.js";
import { ChooseTool } from "./tools/choose.js";
import { RulerTool } from "./tools/ruler.js";
import { TrialBoxTool } from "./tools/trial_box.js";
import { OrbitView } from "./views/orbit_view.js";
import { PhotoView } from "./views/photo_view.js";
import { PlanView } from "./views/plan_view.js";
import { stage } from "./views/stage.js";
import { loadWorld } from "./world.js";

async function start() {
  const data = JSON.parse(byId("data").textContent);
  const store = new Store(initialState(data), `f3dkit ${data.edition} ${data.units}`);
  connectSettings(store);
  const world = await loadWorld(data);
  store.watch(["hidden", "deleted", "scale", "units", "tool"], (state) => world.update(state));

  const things = new Things(data, world, store);
  const photo = new PhotoView(byId("photo-figure"), world, store, data);
  const orbit = new OrbitView(byId("orbit-figure"), world, data);
  const plan = new PlanView(byId("plan-figure"), world, store, data);
  const tools = {
    choose: new ChooseTool(store, things, photo),
    ruler: new RulerTool(store, things),
    box: new TrialBoxTool(store, things),
  };
  const tool = () => tools[store.state.tool];

  connectLists(store, things, (index) => tools.choose.choose(index));
  connectEdits(store, things, tool);
  store.watch(Object.keys(store.state), (state) => showAnswer(tool().answer(state) ?? []));
  [photo, orbit, plan].map((view) => stage(view, store, tool)).forEach((draw) => draw());
  document.body.dataset.state = "drawn";
}

/** A screen reader speaks each change, so an answer that stays the same is left alone. */
function showAnswer(parts) {
  const answer = new DocumentFragment();
  answer.append(...parts.filter(Boolean));
  if (answer.textContent !== byId("chosen").textContent) byId("chosen").replaceChildren(answer);
}

start().catch((error) => {
  byId("chosen").textContent = `This browser can't show the scene: ${error.message}`;
  throw error;
});
