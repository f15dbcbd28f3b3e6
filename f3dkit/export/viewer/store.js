// All that the user can change, as plain data. The controls and the views are both drawn from it, so they agree.

const EDITS = ["deleted", "scale", "measurement"]; // what the download holds, and Undo takes back

export function initialState(data) {
  return {
    layout: "all", // or the name of the one view in sight
    tool: "choose",
    units: data.units,
    viewpoint: 0,
    opacity: 0.7,
    materials: false,
    chosen: null, // a thing's index: the objects come first, and then the walls
    gapTo: null, // another thing's
    ruler: [], // up to two points of the world
    box: null, // see tools/trial_box.js
    hidden: [],
    deleted: [],
    // The world keeps the lengths that it was made with. A true length is one of those times this.
    scale: 1,
    measurement: null, // the length in the world that the user corrected
    undo: [],
  };
}

/** It is kept under `key` while the tab is open, so that a reload or a link loses no work. */
export class Store {
  #key;
  #listeners = [];

  constructor(initial, key) {
    this.#key = key;
    this.state = { ...initial, ...withStorage((storage) => JSON.parse(storage.getItem(key))) };
  }

  set(changes) {
    this.state = { ...this.state, ...changes };
    withStorage((storage) => storage.setItem(this.#key, JSON.stringify(this.state)));
    this.#listeners.forEach((listener) => listener());
  }

  /** Like `set`, but it can be undone. */
  edit(changes) {
    const before = Object.fromEntries(EDITS.map((name) => [name, this.state[name]]));
    this.set({ ...changes, undo: [...this.state.undo, before] });
  }

  undo() {
    this.set({ ...this.state.undo.at(-1), undo: this.state.undo.slice(0, -1) });
  }

  /** Call `listener` with the state now, and whenever one of the named fields has been replaced. */
  watch(names, listener) {
    let seen;
    const check = () => {
      const before = seen;
      seen = this.state;
      if (!before || names.some((name) => before[name] !== seen[name])) listener(seen);
    };
    this.#listeners.push(check);
    check();
  }
}

export const isShown = (state, index) => !state.hidden.includes(index) && !state.deleted.includes(index);

function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // a browser may refuse it to a local file or a preview
  }
}
