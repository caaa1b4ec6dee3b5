// Elements are only ever built here, from strings that become text nodes, never from markup.

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replace an element's children. Arrays are flattened, and what is false or null is left out. */
export function fill(element, ...children) {
  const parts = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) parts.append(child);
  element.replaceChildren(parts);
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}
