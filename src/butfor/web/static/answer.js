// The answer: the result first, then what it rests on.

import { byId, fill, html } from "./dom.js";
import { amount, band, hasNumbers, marks, number, place, scaleAround } from "./scale.js";

const NO_ANSWER = {
  contradictory: "These cannot all be true",
  undefined: "That cannot happen",
  unread: "Not fully understood",
};
const code = (text) => html("code", {}, text);

export function drawHint(title, text) {
  fill(byId("answer"), html("div", { class: "hint" }, html("h2", {}, title), html("p", {}, text)));
}

/** `caveat` is a sentence on how the model now differs from the story, if it does. */
export function drawAnswer(answer, caveat) {
  const wasOpen = byId("answer").querySelector("details")?.open ?? false;
  const steps = answer.steps.filter((step) => step !== answer.reason);
  fill(
    byId("answer"),
    html(
      "div",
      { class: "heading" },
      html("h2", {}, "Answer", answer.status !== "unread" && code(answer.asked)),
      html("span", { class: `status ${answer.status}` }, answer.status),
    ),
    answer.status in NO_ANSWER ? refusal(answer) : result(answer),
    [caveat, ...answer.warnings].map((text) => text && html("p", { class: "warning" }, text)),
    answer.assumptions.map((text) => html("p", { class: "note" }, text)),
    steps.length > 0 &&
      html(
        "details",
        { open: wasOpen && "" },
        html("summary", {}, "Derivation"),
        html(
          "ol",
          {},
          steps.map((step) => html("li", {}, step)),
        ),
      ),
  );
}

function refusal({ status, reason, clash }) {
  const advice =
    "Reword the marked sentences, or in the model, put what they say in place of each “Not understood” line.";
  return [
    html("p", { id: "headline", class: "refusal" }, NO_ANSWER[status]),
    clash.length
      ? html(
          "ul",
          { class: "clashing" },
          clash.map((statement) => html("li", {}, code(statement))),
        )
      : html("p", {}, status === "unread" ? advice : reason),
  ];
}

function result(answer) {
  const { verdict, measured, threshold, missing, contrast, sampling_interval: sampling } = answer;
  const numeric = hasNumbers(answer) || measured != null;
  const yesOrNo = verdict != null || threshold != null || !numeric;
  const headline = yesOrNo ? ({ yes: "Yes", no: "No" }[verdict] ?? "Undecided") : amount(answer);
  return [
    html(
      "div",
      { class: "result" },
      html("p", { id: "headline" }, headline),
      html(
        "p",
        {},
        yesOrNo && measured && [code(measured), ` is ${amount(answer)}. `],
        meaning(answer),
      ),
    ),
    (yesOrNo ? measured != null : numeric) && numberLine(answer),
    html(
      "dl",
      {},
      guessOf(answer) != null && fact("Best guess", `${guessOf(answer)} (not guaranteed)`),
      sampling &&
        fact(
          "With sampling error",
          `${amount({ low: sampling[0], high: sampling[1] })} (95% interval)`,
        ),
      missing && fact("Most useful to know", code(missing)),
      contrast.map((side, index) =>
        fact(
          html("span", { class: ["seeing", "doing"][index] }, ["Seeing", "Doing"][index]),
          code(side.query),
          ` is ${amount(side)}`,
        ),
      ),
    ),
  ];
}

const fact = (term, ...text) => [html("dt", {}, term), html("dd", {}, text)];

function guessOf({ guess, value, verdict }) {
  if (guess == null || guess === value || guess === verdict) return null;
  return typeof guess === "number" ? number(guess) : guess;
}

function meaning({ status, sharp, low, high }) {
  if (status === "exact") return "Every model that fits the statements agrees.";
  if (status === "estimated") return `Sampled. The 95% interval is ${amount({ low, high })}.`;
  if (!hasNumbers({ low, high })) return "The statements do not settle it.";
  return `The statements leave a range. ${sharp ? "Both ends are possible." : "It may be wider than it need be."}`;
}

function numberLine(answer) {
  const { low, high, guess, threshold, contrast, sampling_interval: sampling } = answer;
  const others = contrast.flatMap((side) => [side.low, side.high]);
  const scale = answer.scale ?? scaleAround([low, high, threshold, ...(sampling ?? []), ...others]);
  const ticks = [scale[0], (scale[0] + scale[1]) / 2, scale[1]];
  return html(
    "div",
    { class: "line", role: "img", "aria-label": amount(answer) },
    ticks.map((tick) => place("tick", tick, scale, number(tick))),
    sampling && band("whisker", ...sampling, scale),
    marks(answer, scale),
    threshold != null && place("threshold", threshold, scale, `against ${number(threshold)}`),
    typeof guess === "number" && guessOf(answer) && place("guess", guess, scale, "guess"),
  );
}
