// Lights up each sentence of the story together with the lines of notation that it gave.
// Both are plain text areas, over a backdrop that holds the same text with marks on it.

import { byId, fill, html } from "./dom.js";

const HUES = 6;
const MOST_MARKED_LINES = 3000;
const story = byId("story");
const notation = byId("notation");
const backdrop = (area) => area.previousElementSibling;
const codeOf = (line) => line.match(/^(?:[^"#]|"(?:[^"\\]|\\.)*"?)*/)[0];

let sentences = [];
let readText = null;

/** Take in what the reader made of the story as it now stands, or with null, forget it. */
export function setReading(reading) {
  const byStart = new Map();
  const at = ({ start, end }) => {
    if (!byStart.has(start)) byStart.set(start, { start, end, role: "used", statements: [] });
    return byStart.get(start);
  };
  if (reading) {
    for (const { span, statement } of reading.sources) at(span).statements.push(statement);
    for (const { span, reason } of reading.set_aside)
      Object.assign(at(span), { role: "aside", reason });
    if (reading.question) at(reading.question).role = "question";
    for (const { span, reason } of reading.unread)
      Object.assign(at(span), { role: "unread", reason });
  }
  sentences = [...byStart.values()].sort((a, b) => a.start - b.start);
  sentences.forEach((sentence, index) => (sentence.number = index + 1));
  readText = story.value;
}

export const unreadCount = () => sentences.filter(({ role }) => role === "unread").length;

/** `clash` lists statements to flag, and `faultyLine` counts from 1. */
export function drawMarks({ clash = [], faultyLine = null } = {}) {
  const current = story.value === readText ? sentences : [];
  const lines = notation.value.split("\n");
  drawStory(current, new Set(lines.map((line) => codeOf(line).trim())), clash);
  drawNotation(lines, current, clash, faultyLine);
  fill(byId("remarks"), current.filter(({ reason }) => reason).map(remark));
  byId("reread").hidden = !sentences.length || current === sentences;
  const question = current.find(({ role }) => role === "question");
  byId("query").dataset.sentences = question?.number ?? "";
}

function drawStory(current, written, clash) {
  const characters = Array.from(story.value); // The server counts code points, not UTF-16 units.
  const slice = (start, end) => characters.slice(start, end).join("");
  const parts = [];
  let position = 0;
  for (const { start, end, role, number, statements } of current) {
    if (end <= position) continue;
    const changed = role === "used" && statements.some((statement) => !written.has(statement));
    const clashes = statements.some((statement) => clash.includes(statement));
    const kind = `${role} hue${number % HUES}${changed ? " changed" : ""}${clashes ? " clash" : ""}`;
    const mark = { class: kind, "data-sentences": number };
    parts.push(slice(position, start), html("mark", mark, slice(Math.max(start, position), end)));
    position = end;
  }
  fill(backdrop(story), parts, slice(position), "\n");
}

function drawNotation(lines, current, clash, faultyLine) {
  if (lines.length > MOST_MARKED_LINES)
    return fill(backdrop(notation), html("div", {}, notation.value, "\n"));
  const rows = lines.map((line, index) => {
    const code = codeOf(line);
    const from = current.filter(({ statements }) => statements.includes(code.trim()));
    const wrong = index + 1 === faultyLine || clash.includes(code.trim());
    const row = {
      class: `${from.length ? `used hue${from[0].number % HUES}` : ""}${wrong ? " clash" : ""}`,
      "data-sentences": from.map(({ number }) => number).join(" "),
      "data-label": from[0]?.number,
    };
    return html("div", row, code, html("i", {}, line.slice(code.length)), "\n");
  });
  fill(backdrop(notation), rows);
}

function remark({ role, number, reason }) {
  const title = role === "unread" ? "Not understood" : "Set aside";
  const item = { class: role, "data-sentences": number };
  return html("li", item, html("b", {}, `${number}`), `${title}: ${reason}`);
}

function light(element) {
  const numbers = (marked) => marked?.dataset.sentences.split(" ").filter(Boolean) ?? [];
  const wanted = numbers(element);
  for (const marked of document.querySelectorAll("[data-sentences]")) {
    marked.classList.toggle(
      "lit",
      numbers(marked).some((number) => wanted.includes(number)),
    );
  }
}

document.addEventListener("pointermove", ({ clientX, clientY }) => {
  light(document.elementsFromPoint(clientX, clientY).find((e) => e.matches("[data-sentences]")));
});

// For the keyboard, the line that holds the caret does what the pointer does.
notation.addEventListener("keyup", () => {
  const index = notation.value.slice(0, notation.selectionStart).split("\n").length - 1;
  const row = backdrop(notation).children[index];
  light(row?.matches("[data-sentences]") ? row : null);
});
