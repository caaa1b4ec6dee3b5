// The graph, from the server's layout, and the menu that opens on a variable.

import { byId, fill, html, svg } from "./dom.js";

const LARGEST_ZOOM = 1.1;
const SMALLEST_ZOOM = 0.7;
const TALLEST = 430;
const points = (list) => list.map((point) => point.join(",")).join(" ");

export function describe({ written }, { state, relation = "=" }) {
  if (typeof state === "boolean") return state ? written : `not ${written}`;
  return relation === "=" ? `${written}=${state}` : `${written} ${relation} ${state}`;
}

/** `picks` maps a name to its pick. `choose(name, element)` is called for a click. */
export function drawGraph(layout, variables, picks, choose) {
  const button = (name) => ({
    "data-variable": name,
    onclick: (event) => choose(name, event.currentTarget),
  });
  const focused = document.activeElement?.dataset.variable;
  const picture = layout
    ? drawing(layout, variables, picks, button)
    : html(
        "div",
        { class: "names" },
        html("p", { class: "note" }, "This graph is too large to draw."),
        [...variables.keys()].map((name) =>
          html("button", { class: picks.get(name)?.how, ...button(name) }, name),
        ),
      );
  fill(byId("graph"), picture);
  if (focused != null) focusOn(focused);
  else reveal(picture.querySelector(".do, .see"));
}

/** Scroll a large graph to a variable, and leave the page where it is. */
function reveal(element) {
  if (!element) return;
  const [at, frame] = [element, byId("graph")].map((part) => part.getBoundingClientRect());
  byId("graph").scrollBy(at.x - frame.x - frame.width / 2, at.y - frame.y - frame.height / 2);
}

export function focusOn(name) {
  const all = [...byId("graph").querySelectorAll("[data-variable]")];
  all.find((element) => element.dataset.variable === name)?.focus({ preventScroll: true });
}

function drawing({ width, height, boxes, arrows, box_height: tall }, variables, picks, button) {
  const arrow = ({ curve, head, hidden, effect }) =>
    svg(
      "g",
      { class: `arrow${hidden ? " hidden" : ""}${picks.get(effect)?.how === "do" ? " cut" : ""}` },
      svg("path", { d: `M ${points(curve.slice(0, 1))} C ${points(curve.slice(1))}` }),
      svg("polygon", { points: points(head) }),
    );

  const box = ({ name, label, x, y, width: wide, hidden }) => {
    const variable = variables.get(name);
    const pick = picks.get(name);
    const pickable = variable && (variable.continuous || variable.states.length > 0);
    const pressing = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      event.currentTarget.dispatchEvent(new Event("click"));
    };
    const control = pickable
      ? { role: "button", tabindex: 0, "aria-label": name, onkeydown: pressing, ...button(name) }
      : {};
    return svg(
      "g",
      { class: `box${hidden ? " hidden" : ""} ${pick?.how ?? ""}`, ...control },
      svg("title", {}, pick ? describe(variable, pick) : name || "An unobserved common cause"),
      svg("rect", { x: x - wide / 2, y: y - tall / 2, width: wide, height: tall, rx: 9 }),
      svg("text", { x, y, dy: "0.35em" }, label),
    );
  };

  const zoom = Math.min(LARGEST_ZOOM, TALLEST / height);
  const style = { width: `${width * zoom}px`, minWidth: `${width * SMALLEST_ZOOM}px` };
  const frame = {
    viewBox: `0 0 ${width} ${height}`,
    role: "group",
    "aria-label": "Causal graph",
    style,
  };
  return svg("svg", frame, arrows.map(arrow), boxes.map(box));
}

/** `act` has pick(pick), release() and watch(). */
export function openMenu(variable, current, anchor, act) {
  const menu = byId("menu");
  const closing = (action) => () => {
    if (action() === false) return;
    menu.hidePopover();
    focusOn(variable.name);
  };
  const choice = (how, getPick, label) => {
    const verb = how === "see" ? "Observe" : "Set";
    const onclick = closing(() => {
      const pick = getPick();
      return Boolean(pick) && act.pick({ how, variable: variable.name, ...pick });
    });
    return html("button", { class: how, "aria-label": `${verb} ${label}`, onclick }, verb);
  };
  const stateRow = (state) => {
    const label = describe(variable, { state });
    return [
      html("code", {}, label),
      ["see", "do"].map((how) => choice(how, () => ({ state }), label)),
    ];
  };
  const numberRow = () => {
    const relation = html(
      "select",
      { "aria-label": "Relation" },
      ["=", ">", "<"].map((r) => html("option", {}, r)),
    );
    const input = html("input", {
      type: "number",
      step: "any",
      required: "",
      value: current?.state,
      "aria-label": "Value",
    });
    const typed = (chosen) =>
      input.reportValidity() && { state: input.valueAsNumber, relation: chosen };
    const set = choice("do", () => typed("="), variable.name);
    relation.addEventListener("change", () => (set.disabled = relation.value !== "="));
    return [
      html("span", {}, html("code", {}, variable.written), relation, input),
      choice("see", () => typed(relation.value), variable.name),
      set,
    ];
  };

  fill(
    menu,
    html(
      "div",
      { class: "choices" },
      variable.continuous
        ? numberRow()
        : [...variable.states].sort((a, b) => (b === true) - (a === true)).map(stateRow),
    ),
    html(
      "div",
      { class: "more" },
      html("button", { class: "quiet", onclick: closing(act.watch) }, "Watch this one"),
      current && html("button", { class: "quiet", onclick: closing(act.release) }, "Let it vary"),
    ),
  );
  menu.showPopover();
  const at = anchor.getBoundingClientRect();
  const left = Math.min(at.left, innerWidth - menu.offsetWidth - 8);
  const fits = at.bottom + menu.offsetHeight + 14 < innerHeight;
  const top = fits ? at.bottom + 6 : Math.max(8, at.top - menu.offsetHeight - 6);
  Object.assign(menu.style, {
    left: `${Math.max(8, left) + scrollX}px`,
    top: `${top + scrollY}px`,
  });
  menu.querySelector("input, button")?.focus({ preventScroll: true });
}
