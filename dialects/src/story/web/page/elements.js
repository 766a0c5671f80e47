// Making elements. Text is only ever put in as text.

import { runText } from "./machine.js";

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} [properties] @param {Child[]} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) made.append(child);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (made);
}

/** @param {string} className @param {() => void} act @param {Child[]} children */
export const button = (className, act, ...children) =>
  element("button", { type: "button", className, onclick: () => act() }, ...children);

/** @param {Run[]} runs @param {Datum[]} values */
export function styledText(runs, values) {
  return runs.map((run) => {
    if (typeof run !== "object") return runText(run, values);
    const span = element(run.bold ? "strong" : run.italic ? "em" : "span", {}, runText(run, values));
    span.style.fontStyle = run.italic ? "italic" : "";
    span.style.color = run.color ?? "";
    // Light text could not be read on a light highlight, so that becomes a line under it.
    if (run.highlight) span.style.boxShadow = `inset 0 -0.18em ${run.highlight}`;
    return span;
  });
}

/** @param {Story} story @param {string} path */
export const address = (story, path) => path.split("/").map(encodeURIComponent).join("/") + story.query;

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
