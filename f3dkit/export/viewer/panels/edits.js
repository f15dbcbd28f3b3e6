// Correcting a length, undoing, and downloading the edited scene.
import { byId, element } from "../dom.js";
import { editedScene } from "../edited_scene.js";
import { lengthText, parseLength } from "../figures.js";

const SHORTEST_M = 0.1; // an error in anything shorter says little about the scale

/** `tool()` is the tool in use, whose lengths are those that can be corrected. */
export function connectEdits(store, things, tool) {
  const [form, known, typed, fault] = ["rescale", "known-length", "true-length", "rescale-fault"].map(byId);

  store.watch(["tool", "chosen", "ruler"], (state) => {
    const lengths = tool()
      .lengths(state)
      .filter(({ length }) => length >= SHORTEST_M);
    known.replaceChildren(...lengths.map(({ label, length }) => new Option(label, length)));
    form.hidden = !lengths.length;
    typed.value = fault.textContent = "";
  });

  form.onsubmit = (event) => {
    event.preventDefault();
    const [length, trueM] = [+known.value, parseLength(typed.value, store.state.units)];
    fault.textContent = faultOf(trueM, length, store.state.units, things.data.max_surprise);
    typed.ariaInvalid = String(Boolean(fault.textContent));
    if (!fault.textContent) store.edit({ scale: trueM / length, measurement: length });
  };

  store.watch(["undo"], ({ undo, scale, measurement, deleted }) => {
    const changes = [
      measurement !== null && `Rescaled by ${scale.toFixed(3)}.`,
      deleted.length && `Deleted ${deleted.map((index) => things.names[index]).join(", ")}.`,
    ];
    byId("changes").textContent = changes.filter(Boolean).join(" ");
    byId("edits").hidden = !undo.length;
    byId("guessed-scale").hidden = things.document.scale_source !== "estimated";
  });

  byId("undo").onclick = () => {
    store.undo();
    if (!store.state.undo.length) document.querySelector("[name=tool]:checked").focus({ preventScroll: true });
  };
  byId("download").onclick = () => download(things.document, store.state);
}

function faultOf(trueM, length, units, maxSurprise) {
  if (!(trueM > 0)) return `Type a length, such as 1.8, 180 cm or 5'11".`;
  if (Math.abs(Math.log(trueM / length)) < Math.log(maxSurprise)) return "";
  return `${lengthText(trueM, units)} doesn't fit the scene, which suggests about ${lengthText(length, units)}. Check its unit.`;
}

/** The scene's files share the page's stem, which may have been numbered after the page was made. */
function download(original, state) {
  const stem = pageName().replace(/\.html?$/i, "") || "scene";
  const text = JSON.stringify(editedScene(original, state, `${stem}.npz`), null, 1);
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  element("a", { href, download: `${stem}-edited.json` }).click();
}

function pageName() {
  const quoted = location.pathname.split("/").at(-1);
  try {
    return decodeURIComponent(quoted);
  } catch {
    return quoted; // a file's name needn't be UTF-8
  }
}
