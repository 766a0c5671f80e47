// What the parts of the page share: elements, words, and orders to the studio.

import { LANGUAGES, WORDS } from "./words.js";

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Text is only ever put in as text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} [properties] @param {Child[]} children
 */
export function h(tag, properties, ...children) {
  const made = /** @type {HTMLElementTagNameMap[Tag]} */ (Object.assign(document.createElement(tag), properties));
  made.append(...children.filter((child) => child !== false && child !== null && child !== undefined));
  return made;
}

/** @param {string} label @param {() => unknown} act @param {Partial<HTMLButtonElement>} [properties] */
export const button = (label, act, properties) => h("button", { type: "button", onclick: act, ...properties }, label);

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

let language = 0;

/** @param {string} code */
export function setLanguage(code) {
  language = Math.max(
    0,
    LANGUAGES.findIndex((own) => own.code === code),
  );
  document.documentElement.lang = LANGUAGES[language].tag;
}

/** @template T @param {T[]} translations */
export const pick = (translations) => translations[language];

/** @param {string} key @param {string | number} [value] It takes the place of `{0}`. */
export const t = (key, value = "") => pick(WORDS[key]).replace("{0}", () => String(value));

/** @param {string} path */
export const baseName = (path) => path.split(/[/\\]/).findLast(Boolean) ?? path;

/** @param {string} folder @param {string} name */
export const inFolder = (folder, name) =>
  /^([/\\]|\w:)/.test(name) ? name : `${folder.replace(/[/\\]$/, "")}/${name}`;

for (const type of ["input", "change"]) {
  document.addEventListener(type, ({ target }) => {
    if (target instanceof HTMLInputElement) target.dataset.isEdited = type === "input" ? "true" : "";
  });
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Fills an element again if `data` has changed, and keeps the keyboard's place in it.
 * @param {HTMLElement} container @param {unknown} data @param {() => Child[]} fill
 */
export function redraw(container, data, fill) {
  const key = JSON.stringify([language, data]);
  if (drawnFrom.get(container) === key) return;
  drawnFrom.set(container, key);
  const controls = () => [...container.querySelectorAll("button, input, select, summary")];
  const focused = document.activeElement;
  const position = focused ? controls().indexOf(focused) : -1;
  container.replaceChildren(...h("div", {}, ...fill()).childNodes);
  if (position < 0) return;
  const same = (focused?.id && part(focused.id)) || controls()[position];
  if (!(same instanceof HTMLElement)) return;
  // What is being typed stays.
  if (same instanceof HTMLInputElement && focused instanceof HTMLInputElement && focused.dataset.isEdited) {
    same.value = focused.value;
    same.dataset.isEdited = "true";
  }
  same.focus({ preventScroll: true });
}

/** Shows what went wrong, in the dialog that is open or else at the top of the page. @param {string} text */
export function complain(text) {
  const line = h("p", { className: "alert error complaint", role: "alert" }, h("span", {}, text));
  line.append(button(t("dismiss"), () => line.remove()));
  (document.querySelector("dialog[open]") ?? part("alerts")).append(line);
}

/** The answer, unless the studio refuses. @param {string} name @param {object} [details] */
export async function order(name, details) {
  for (const old of document.querySelectorAll(".complaint")) old.remove();
  try {
    const response = await fetch("api/order", { method: "POST", body: JSON.stringify({ order: name, ...details }) });
    const answer = await response.json();
    if (!answer.error) return answer;
    complain(answer.error);
  } catch {
    complain(t("stopped"));
  }
}

/** @param {string} text @param {string} [label] */
export function copyButton(text, label = t("copy")) {
  const copy = button(label, async () => {
    await navigator.clipboard.writeText(text).catch(() => complain(text));
    copy.textContent = t("copied");
  });
  return copy;
}
