// The tables of objects and of walls, and the room's figures.
import { byId, element, figureElement, figureList } from "../dom.js";

/** The rows are in the page already. Their radio buttons make each table one stop for Tab, and its rows the arrows'. */
export function connectLists(store, things, choose) {
  const rows = [...document.querySelectorAll("tbody tr")];
  rows.forEach((row, index) => (row.onclick = () => choose(index)));

  store.watch(["scale", "measurement", "units"], () => {
    rows.forEach((row, index) => {
      const cells = things.wall(index)
        ? wallCells(things, index)
        : things.lengthFigures(index).map(([, own]) => [figureElement(own)]);
      row.replaceChildren(row.cells[0], ...cells.map((content) => element("td", {}, ...content)));
    });
    byId("room").replaceChildren(figureList(roomFigures(things)));
  });

  store.watch(["chosen", "hidden", "deleted"], ({ chosen, hidden, deleted }) => {
    rows.forEach((row, index) => {
      row.querySelector("input").checked = index === chosen;
      row.classList.toggle("hidden", hidden.includes(index));
      row.hidden = deleted.includes(index);
    });
    byId("stale").hidden = !deleted.length;
  });
}

function wallCells(things, index) {
  const [[, length]] = things.lengthFigures(index);
  const stretches = (state) => {
    const found = things.wall(index).stretches.filter((own) => own.state === state);
    return found.length ? found.map((own) => figureElement(things.figures.length(own.length_m))) : ["none"];
  };
  const value = things.goesOn(index) ? `≥\u00a0${length.value}` : length.value;
  return [[figureElement({ ...length, value })], stretches("free"), stretches("unknown")];
}

function roomFigures({ data: { plan }, figures }) {
  const { free_m2, taken_m2, unknown_m2, room_m2 } = plan.areas;
  return [
    ["Free floor", figures.area(free_m2)],
    ["Under furniture", figures.area(taken_m2)],
    ["Unknown floor", unknown_m2 === null ? { value: "all the rest" } : figures.area(unknown_m2)],
    room_m2 !== null && ["Whole floor", figures.area(room_m2)],
    plan.height_m !== null && ["Ceiling height", figures.length(plan.height_m)],
  ].filter(Boolean);
}
