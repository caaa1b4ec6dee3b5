// Ties the story, the model and the query to the server and to what is drawn.

import { drawAnswer, drawHint } from "./answer.js";
import { byId, fill, html } from "./dom.js";
import { forgetModel, showModel, stopExploring } from "./explore.js";
import { Channel } from "./requests.js";
import { drawMarks, setReading, unreadCount } from "./sources.js";

const TYPING_PAUSE = 250;
const MOST_BYTES = 1_000_000;
const NETWORK_FILE = /\.(bif|xml|xmlbif|bifxml|net|dagitty|dag)$/i;
const [story, notation, query] = ["story", "notation", "query"].map(byId);
const channel = new Channel(byId("answer-card"));

let asRead = null; // The server's view of the story, until another is read.
let pause = null;

const edited = () => asRead && (notation.value !== asRead.notation || query.value !== asRead.query);
const hasOwnModel = () => (asRead ? edited() : Boolean(notation.value.trim()));

async function read() {
  clearTimeout(pause);
  const text = story.value;
  const outcome = await channel.send("ask", { story: text });
  if (!outcome || story.value !== text) return;
  if (outcome.error) return showFault("story", outcome.error);
  if (hasOwnModel()) keepForBack();
  asRead = outcome.reply;
  setReading(asRead.answer.reading);
  forgetModel();
  restore();
}

function restore() {
  channel.cancel();
  notation.value = asRead.notation;
  query.value = asRead.query;
  show(asRead);
}

async function solve() {
  clearTimeout(pause);
  if (asRead && !edited()) return restore();
  if (!notation.value.trim()) return showNothing();
  const outcome = await channel.send("solve", { notation: notation.value, query: query.value });
  if (outcome?.error) showFault("notation", outcome.error);
  else if (outcome) show(outcome.reply);
}

function show(view) {
  showFault("query", view.query_error);
  drawMarks({ clash: view.answer?.clash });
  showModel(view, notation.value);
  byId("partial").hidden = !unreadCount();
  if (view.answer) drawAnswer(view.answer, caveat());
  else if (view.query_error) drawHint("No answer yet", "The query needs mending.");
  else drawHint("No query yet", "Type one under the model, or click a variable below.");
}

function caveat() {
  if (!edited()) return null;
  if (unreadCount())
    return "This answers the model as you have it. Check that it says what the sentences marked in red do.";
  return notation.value === asRead.notation
    ? null
    : "This answers the model as you changed it, not the story as it was read.";
}

function showNothing() {
  channel.cancel();
  forgetModel();
  showFault();
  drawHint(
    "Ask a causal question",
    "Paste a story, type a model, or try an example above. Nothing you write leaves this machine.",
  );
}

/** Show a fault under the story, notation or query, or with none, clear them all. */
function showFault(place, fault) {
  for (const other of ["story", "notation", "query"]) fill(byId(`${other}-error`));
  // What is on show no longer answers what is typed.
  for (const card of ["answer-card", "explore-card"]) {
    byId(card).classList.toggle("stale", place === "notation");
  }
  drawMarks({ faultyLine: place === "notation" && fault?.line });
  byId("restore").hidden = !edited();
  remember();
  if (!fault) return;
  const where = place === "query" ? `Column ${fault.column}` : `Line ${fault.line}`;
  const pointed = fault.line && place !== "story";
  const link = html(
    "button",
    { class: "quiet", onclick: () => moveCaret(byId(place), fault) },
    where,
  );
  fill(byId(`${place}-error`), pointed ? [link, fault.problem] : fault.message);
}

function moveCaret(field, { line, column }) {
  const before = field.value.split("\n").slice(0, line - 1);
  const offset = before.reduce((sum, text) => sum + text.length + 1, column - 1);
  field.focus();
  field.setSelectionRange(offset, offset);
}

function load(texts) {
  keepForBack();
  showTexts(texts);
}

function showTexts(texts) {
  clearTimeout(pause);
  asRead = null;
  for (const field of [story, notation, query]) field.value = texts?.[field.id] ?? "";
  setReading(null);
  showNothing();
  if (notation.value) solve();
  else if (story.value) read();
}

/** The texts live in the tab's history, so that neither reloading nor replacing them loses any. */
function remember() {
  const texts = { story: story.value };
  if (!asRead || edited()) Object.assign(texts, { notation: notation.value, query: query.value });
  try {
    history.replaceState(texts, "");
  } catch {
    // Some browsers limit how often this may be called. The next call catches up.
  }
}

function keepForBack() {
  if (story.value || notation.value) history.pushState(history.state, "");
}

async function open(file) {
  if (file.size > MOST_BYTES) {
    return showFault("story", {
      message: `${file.name} is too large for this page; the command line takes more.`,
    });
  }
  // FileReader, unlike file.text(), honours the mark that opens a UTF-16 file.
  const reader = new FileReader();
  reader.readAsText(file);
  await new Promise((done) => reader.addEventListener("loadend", done));
  const text = reader.result;
  if (text == null || text.includes("\0"))
    return showFault("story", { message: `${file.name} is not a text file.` });
  if (/\.causal$/i.test(file.name))
    return load({ notation: text, query: text.match(/^# query: (.*)/m)?.[1] });
  if (!NETWORK_FILE.test(file.name)) return load({ story: text });
  const outcome = await channel.send("open", { name: file.name, text });
  if (outcome?.error) showFault("story", outcome.error);
  else if (outcome) load(outcome.reply);
}

function save() {
  const statements = notation.value.replace(/^# query: .*$/gm, "").trimEnd();
  const typed = `${statements}\n${query.value ? `\n# query: ${query.value}\n` : ""}`;
  const href = URL.createObjectURL(new Blob([asRead && !edited() ? asRead.file : typed]));
  html("a", { href, download: asRead ? "story.causal" : "model.causal" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

function guideLine(line) {
  if (/^[A-Z]{4}/.test(line)) return html("h3", {}, line.split(" ")[0].toLowerCase());
  const prose = (text) => text.split("`").map((part, i) => (i % 2 ? html("code", {}, part) : part));
  if (!line.startsWith("  ")) return line && html("p", {}, prose(line));
  const [example, remark = ""] = line.split("#");
  return html("div", {}, html("code", {}, example.trim()), html("span", {}, prose(remark)));
}

story.addEventListener("input", (event) => {
  drawMarks();
  remember();
  // Reading replaces the model, so a paste does not do it over the user's own work.
  if (event.inputType === "insertFromPaste" && !hasOwnModel()) read();
});
story.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) read();
});
for (const field of [notation, query]) {
  field.addEventListener("input", () => {
    channel.cancel();
    stopExploring();
    drawMarks();
    remember();
    clearTimeout(pause);
    pause = setTimeout(solve, TYPING_PAUSE);
  });
}
byId("read").addEventListener("click", read);
byId("restore").addEventListener("click", restore);
byId("save").addEventListener("click", save);
byId("open").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target }) => {
  if (target.files[0]) open(target.files[0]);
  target.value = "";
});
document.addEventListener(
  "dragover",
  (event) => event.dataTransfer.types.includes("Files") && event.preventDefault(),
);
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});
byId("show-guide").addEventListener("click", () => byId("guide").showModal());
byId("close-guide").addEventListener("click", () => byId("guide").close());
addEventListener("popstate", ({ state }) => showTexts(state));

showTexts(history.state);
const { examples, guide } = await (await fetch("api/help")).json();
byId("examples").append(
  ...examples.map((example) => html("button", { onclick: () => load(example) }, example.title)),
);
fill(byId("guide-text"), guide.split("\n").map(guideLine));
