// Building the page's elements. Strings only ever become text, so users' labels can't become markup.

export const byId = (id) => document.getElementById(id);

/** Children that are null, undefined or false are left out. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function svgElement(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

/** A figure from `figures.js`, with its range in small type. */
export const figureElement = ({ value, range }) =>
  element("span", {}, value, range && element("small", {}, ` ${range}`));

/** A list of figures, from [label, figure] pairs. */
export function figureList(pairs) {
  const entry = ([label, figure]) => [element("dt", {}, label), element("dd", {}, figureElement(figure))];
  return element("dl", {}, ...pairs.map((pair) => element("div", {}, ...entry(pair))));
}
