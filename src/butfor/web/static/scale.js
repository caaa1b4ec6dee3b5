// Numbers and ranges, as words and as marks on a line.

import { html } from "./dom.js";

/** Few digits, but never so few that a near certainty shows as a certainty. */
export function number(value, digits = 4) {
  if (Math.abs(value) < 1e-15) return "0";
  const whole = Math.ceil(Math.log10(Math.abs(value)));
  const rounded = Number(value.toPrecision(Math.min(15, Math.max(digits, whole + 1))));
  const shown = Math.abs(rounded) === 1 ? Number(value.toPrecision(12)) : rounded;
  return `${Math.abs(shown) < 1e-4 ? shown.toExponential() : shown}`.replace(/^-/, "−");
}

export const hasNumbers = ({ low, high }) => low != null || high != null;

/** A null end is an open one. */
export function amount({ status, value, low, high }, digits = 4) {
  if (value != null) return (status === "estimated" ? "≈ " : "") + number(value, digits);
  if (low == null) return high == null ? "any value" : `at most ${number(high, digits)}`;
  if (high == null) return `at least ${number(low, digits)}`;
  while (digits < 12 && number(low, digits) === number(high, digits)) digits += 1;
  return `${number(low, digits)} to ${number(high, digits)}`;
}

/** Round ends that leave room around some values. */
export function scaleAround(values) {
  const known = values.filter((value) => typeof value === "number");
  if (!known.length) return [0, 1];
  const [least, most] = [Math.min(...known), Math.max(...known)];
  const room = (most - least) / 3 || Math.abs(most) / 10 || 1;
  const step = 10 ** Math.floor(Math.log10(room));
  return [Math.floor((least - room) / step) * step, Math.ceil((most + room) / step) * step];
}

const share = (value, [start, end]) => Math.max(0, Math.min(1, (value - start) / (end - start)));

export const place = (kind, value, scale, ...label) =>
  html("span", { class: kind, style: { left: `${100 * share(value, scale)}%` } }, label);

export function band(kind, low, high, scale) {
  const [left, right] = [share(low ?? -Infinity, scale), share(high ?? Infinity, scale)];
  const open = `${low == null ? " open-low" : ""}${high == null ? " open-high" : ""}`;
  const style = { left: `${100 * left}%`, width: `${100 * (right - left)}%` };
  return html("span", { class: kind + open, style });
}

/** A range is a band and a value is a dot. An estimate is both. */
export const marks = ({ status, value, low, high }, scale) => [
  status !== "exact" && band("band", low, high, scale),
  value != null && place("dot", value, scale),
];
