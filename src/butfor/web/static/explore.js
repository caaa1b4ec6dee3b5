// What the user has observed or set, and every other variable under seeing and under doing.

import { byId, fill, html } from "./dom.js";
import { describe, drawGraph, openMenu } from "./graph.js";
import { Channel } from "./requests.js";
import { amount, marks, number, place, scaleAround } from "./scale.js";

const SAME = 1e-9;
const WITHOUT_NUMBERS = { contradictory: "clash", undefined: "impossible", refused: "no answer" };
const channel = new Channel(byId("comparison"));

let model = null;
let picks = new Map();
let watched = null;
let touched = false;

/** Until the user picks for themselves, the picks follow the query. */
export function showModel(view, notation) {
  const variables = new Map(view.variables.map((variable) => [variable.name, variable]));
  model = { variables, layout: view.graph, notation };
  if (!touched) {
    picks = new Map(view.opening.picks.map((pick) => [pick.variable, pick]));
    watched = view.opening.watched;
  }
  for (const [name, { state }] of picks) {
    const variable = variables.get(name);
    const fits = variable?.continuous
      ? typeof state === "number"
      : variable?.states.includes(state);
    if (!fits) picks.delete(name);
  }
  byId("explore-card").hidden = variables.size === 0;
  if (variables.size) update();
}

/** The server does one thing at a time, and a changed model must not wait for the old one. */
export const stopExploring = () => channel.cancel();

export function forgetModel() {
  stopExploring();
  touched = false;
  byId("explore-card").hidden = true;
  fill(byId("comparison"));
}

function change(action) {
  touched = true;
  action();
  update();
}

function choose(name, anchor) {
  openMenu(model.variables.get(name), picks.get(name), anchor, {
    pick: (pick) => change(() => picks.set(name, pick)),
    release: () => change(() => picks.delete(name)),
    watch: () => change(() => picks.delete((watched = name))),
  });
}

async function update() {
  drawGraph(model.layout, model.variables, picks, choose);
  byId("clear").hidden = picks.size === 0;
  const scene = { picks: [...picks.values()], watched };
  const outcome = await channel.send("explore", { notation: model.notation, scene });
  if (!outcome) return;
  const body = outcome.error
    ? html("p", { class: "error" }, outcome.error.message)
    : table(outcome.reply);
  fill(byId("comparison"), html("div", { class: "picks" }, [...picks.values()].map(chip)), body);
}

function chip(pick) {
  const text = `${pick.how === "see" ? "observe" : "set"} ${describe(model.variables.get(pick.variable), pick)}`;
  const onclick = () => change(() => picks.delete(pick.variable));
  return html(
    "button",
    { class: pick.how, title: "Let it vary again", onclick },
    text,
    html("span", { "aria-hidden": "true" }, " ×"),
  );
}

function table({ rows, left_out: leftOut }) {
  const sides = picks.size ? ["seeing", "doing"] : ["before"];
  const reasons = new Set(rows.flatMap((row) => sides.map((side) => row[side]?.reason)));
  return [
    rows.map((row) =>
      comparison(
        row,
        sides.filter((side) => row[side]),
      ),
    ),
    [...reasons].slice(0, 3).map((reason) => reason && html("p", { class: "note" }, reason)),
    leftOut > 0 &&
      html("p", { class: "note" }, `${leftOut} more: click one, then “Watch this one”.`),
    picks.size > 0 &&
      rows.length > 0 &&
      html(
        "p",
        { class: "note legend" },
        html("b", { class: "seeing" }, "Seeing"),
        " keeps the cases where it happened. ",
        html("b", { class: "doing" }, "Doing"),
        " makes it happen, whatever its causes. The thin line is before either.",
      ),
  ];
}

function comparison(row, sides) {
  const ends = ["before", ...sides].flatMap((side) => [row[side].low, row[side].high]);
  const scale = row.mean ? scaleAround(ends) : [0, 1];
  const before = picks.size > 0 && row.before.value != null;
  const bar = (side) => {
    const answer = row[side];
    const failure = WITHOUT_NUMBERS[answer.status];
    return html(
      "div",
      { class: `bar ${side}`, title: answer.query },
      html("span", {}, side === "before" ? "" : side),
      html(
        "div",
        { class: "line" },
        before && place("earlier", row.before.value, scale),
        !failure && marks(answer, scale),
      ),
      html("output", {}, failure ?? amount(answer, 3)),
    );
  };
  return html(
    "div",
    { class: "row", "data-row": row.label },
    html(
      "div",
      { class: "label" },
      html("code", {}, row.label),
      before && html("small", {}, `was ${number(row.before.value, 3)}`),
      partWays(row) && html("span", { class: "parted" }, "they part ways"),
    ),
    sides.map(bar),
  );
}

/** Only when it is certain: ranges that overlap may hide equal values. */
function partWays({ seeing, doing }) {
  const below = (a, b) => a?.high != null && b?.low != null && a.high + SAME < b.low;
  return below(seeing, doing) || below(doing, seeing);
}

byId("clear").addEventListener("click", () => change(() => picks.clear()));
