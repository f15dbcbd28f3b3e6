// A box of a typed size, to move about the floor. The state's `box` is {size, centre, heading}.
// Its size is in true metres, so that it keeps what was typed when the scene is rescaled.
import { distanceTo, facesOf } from "../boxes.js";
import { byId, element } from "../dom.js";
import { lengthText, parseLength } from "../figures.js";
import { Floor } from "../fitting.js";
import { fromPlan, headingOf, toPlan } from "../regions.js";
import { MathUtils, Matrix4, Vector3 } from "../three.min.js";

const FIRST_SIZE_M = [1, 0.8, 0.5];
const STEP_M = 0.05;
const TURN_DEG = 15;
const STRAY_M = 1; // how far its middle may leave the scene
const TITLES = { free: "Fits here", unknown: "Unknown", blocked: "Collides" };
const REASONS = { free: "It stands on free floor.", unknown: "No photo shows all the floor under it." };
const LIMITS = { ceiling: "is taller than the room", outside: "is outside the room" };
const FAILURES = {
  no: "No place in the room was found for it.",
  unknown: "No place was found for it on floor that a photo shows. Whether it fits elsewhere is unknown.",
};

export class TrialBoxTool {
  keys = { t: ({ shiftKey }) => this.#turn(shiftKey ? -TURN_DEG : TURN_DEG), f: () => this.#findPlace() };
  #inputs = [...byId("box-size").querySelectorAll("input")];
  #floor;
  #search = null; // the last one's {box, verdict, places, isSure, number}, which holds until the box or the scene changes

  constructor(store, things) {
    Object.assign(this, { store, things, data: things.data, bounds: things.world.bounds });
    store.watch(["deleted", "scale"], ({ deleted }) => {
      this.#floor = new Floor(this.data.plan, this.data.touch_m, deleted);
      this.#search = null;
    });
    store.watch(["tool"], ({ tool, box }) => tool === "box" && !box && this.#start());
    store.watch(["units"], ({ units, box }) => {
      this.#inputs.forEach((input, axis) => (input.value = lengthText((box?.size ?? FIRST_SIZE_M)[axis], units)));
      this.#showFaults([]);
    });
    this.#inputs.forEach((input, axis) => {
      input.oninput = () => this.#resize(axis);
      input.onchange = () => this.#showFaults(this.#inputs.filter((own) => !this.#typed(own)));
    });
    byId("turn-left").onclick = () => this.#turn(TURN_DEG);
    byId("turn-right").onclick = () => this.#turn(-TURN_DEG);
    byId("find-place").onclick = () => this.#findPlace();
  }

  tap(view, pixel) {
    this.#moveTo(view.floorAt(pixel));
  }

  /** The middle of its base follows the pointer, wherever it is held. */
  grab(view, start) {
    const [base] = view.project([fromPlan(this.store.state.box.centre)]);
    if (!base || distanceTo(this.#matrix(), view.rayThrough(start)) === Infinity) return null;
    return (pixel) => this.#moveTo(view.floorAt(pixel.clone().sub(start).add(base)));
  }

  /** One step along the grid, in whichever of its directions looks most like the arrow's. */
  nudge(view, arrow) {
    const { box, scale } = this.store.state;
    const centre = fromPlan(box.centre);
    const step = fromPlan(this.data.grid.along).multiplyScalar(STEP_M / scale);
    const targets = [0, 1, 2, 3].map((turns) =>
      step
        .clone()
        .applyAxisAngle(new Vector3(0, 1, 0), (turns * Math.PI) / 2)
        .add(centre),
    );
    const [from, ...pixels] = [centre, ...targets].map((point) => view.project([point])[0]);
    const likeness = pixels.map((pixel) => (from && pixel ? pixel.sub(from).normalize().dot(arrow) : 0));
    this.#moveTo(targets[likeness.indexOf(Math.max(...likeness))]);
  }

  lengths() {
    return [];
  }

  answer({ box }) {
    const { state, blockers } = this.#trial();
    const reason = REASONS[state] ?? blockersText(blockers);
    const verdict = element("p", {}, element("b", { className: `verdict ${state}` }, TITLES[state]), ` ${reason}`);
    return [verdict, this.#search?.box === box && element("p", {}, searchText(this.#search))];
  }

  marks() {
    const { state, blockers } = this.#trial();
    const inTheWay = blockers
      .filter(({ index }) => index !== undefined)
      .map(({ index, isWay }) => {
        const way =
          isWay && this.data.plan.pieces[index].clearance_m.map((ring) => ring.map((point) => fromPlan(point)));
        return { kind: "blocker", shapes: way || this.things.outline(index) };
      });
    const faces = facesOf(this.#matrix());
    return [...inTheWay, { kind: state, shapes: [faces[0], ...faces], label: TITLES[state] }];
  }

  #worldSize(size = this.store.state.box.size) {
    return size.map((side) => side / this.store.state.scale);
  }

  #trial() {
    return this.#floor.trial(this.#worldSize(), this.store.state.box);
  }

  #matrix() {
    const [size, { centre, heading }] = [this.#worldSize(), this.store.state.box];
    const turned = new Matrix4().makeRotationY(MathUtils.degToRad(heading));
    return turned.scale(new Vector3(...size)).setPosition(fromPlan(centre, size[1] / 2));
  }

  #change(changes) {
    this.store.set({ box: { ...this.store.state.box, ...changes } });
  }

  #start() {
    const middle = { centre: toPlan(this.bounds.getCenter(new Vector3())), heading: headingOf(this.data.grid.along) };
    const [{ centre, heading } = middle] = this.#floor.search(this.#worldSize(FIRST_SIZE_M)).places;
    this.#change({ size: FIRST_SIZE_M, centre, heading });
  }

  #moveTo(point) {
    if (point) this.#change({ centre: toPlan(this.bounds.clone().expandByScalar(STRAY_M).clampPoint(point, point)) });
  }

  #turn(degrees) {
    this.#change({ heading: this.store.state.box.heading + degrees });
  }

  /** Metres, or null if it is no side of a box. */
  #typed(input) {
    const [metres, [least, most]] = [parseLength(input.value, this.store.state.units), this.data.side_limits_m];
    return metres >= least && metres <= most ? metres : null;
  }

  #resize(axis) {
    const metres = this.#typed(this.#inputs[axis]);
    if (metres) this.#change({ size: this.store.state.box.size.with(axis, metres) });
    this.#showFaults(this.#inputs.filter((own) => own.ariaInvalid === "true" && !this.#typed(own)));
  }

  #showFaults(faulty) {
    this.#inputs.forEach((input) => (input.ariaInvalid = String(faulty.includes(input))));
    const [least, most] = this.data.side_limits_m;
    byId("box-fault").textContent = faulty.length
      ? `Type a length from ${least} to ${most} m, such as 1.8, 180 cm or 5'11".`
      : "";
  }

  /** Asked again, it goes on to the next place. */
  #findPlace() {
    const { box } = this.store.state;
    const search = this.#search?.box === box ? this.#search : { ...this.#floor.fit(this.#worldSize()), number: -1 };
    const number = (search.number + 1) % Math.max(search.places.length, 1);
    const { centre, heading } = search.places[number] ?? box;
    this.#search = { ...search, number, box: { ...box, centre, heading } };
    this.store.set({ box: this.#search.box });
  }
}

/** Such as "It hits bed-1 and wall-2. It is in the way of door-3." */
function blockersText(blockers) {
  const sentence = ([lead, own]) => {
    const names = own.filter(({ index }) => index !== undefined).map(({ name }) => name);
    return `It ${[lead, new Intl.ListFormat("en").format(names)].join(" ").trim()}.`;
  };
  const leadOf = ({ name, index, isWay }) => (index === undefined ? LIMITS[name] : isWay ? "is in the way of" : "hits");
  return Object.entries(Object.groupBy(blockers, leadOf)).map(sentence).join(" ");
}

function searchText({ verdict, places, number, isSure }) {
  const doubt = isSure === false ? " That could change within the error of the scale, so check with a tape." : "";
  return (FAILURES[verdict] ?? `This is place ${number + 1} of ${places.length}.`) + doubt;
}
