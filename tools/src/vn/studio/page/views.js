// The tabs that show the story: its script, its problems, its map, its cast and its files.

import { baseName, button, h, order, pick, t } from "./common.js";
import { ADVICE } from "./words.js";

/** Only the chunks of a script that come into sight are drawn. */
const CHUNK = 100;
const ROW_HEIGHT = 34;
const MISSING = /invalid-imageexpr|audio-notfound|file-missing|unreadable-media|file-outside|ambiguous/;

/** The script, with what each paragraph was read as. */
export class ScriptView {
  root = h("div", { className: "rows" });
  /** @type {Row[]} */
  #rows = [];
  /** @type {Summary | undefined} */
  #story;
  /** @type {IntersectionObserver | undefined} */
  #observer;
  #current = -1;

  /** @param {(step: number) => void} play */
  constructor(play) {
    this.play = play;
    // The rows are one stop for Tab, and the arrow keys go through them.
    this.root.onkeydown = (event) => {
      const shift = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
      if (!shift) return;
      event.preventDefault();
      this.#element(Number(/** @type {HTMLElement} */ (event.target).dataset.row) + shift)?.focus();
    };
  }

  /** @param {Row[]} rows @param {Summary} story */
  show(rows, story) {
    this.#rows = rows;
    this.#story = story;
    this.#observer?.disconnect();
    this.#observer = new IntersectionObserver((entries) => {
      for (const { isIntersecting, target } of entries)
        if (isIntersecting) this.#fill(/** @type {HTMLElement} */ (target));
    });
    const heights = [...this.root.children].map((chunk) => chunk.clientHeight);
    const chunks = Array.from({ length: Math.ceil(rows.length / CHUNK) }, (_, index) => {
      const chunk = h("div");
      chunk.dataset.start = String(index * CHUNK);
      chunk.style.minHeight = `${heights[index] || CHUNK * ROW_HEIGHT}px`;
      this.#observer?.observe(chunk);
      return chunk;
    });
    this.root.replaceChildren(...chunks);
    this.#element(0)?.setAttribute("tabindex", "0");
  }

  /** @param {HTMLElement} chunk */
  #fill(chunk) {
    if (chunk.hasChildNodes()) return;
    const start = Number(chunk.dataset.start);
    chunk.style.minHeight = "";
    for (const [offset, row] of this.#rows.slice(start, start + CHUNK).entries()) {
      const scripts = this.#story?.scripts ?? [];
      const isFirst = this.#rows[start + offset - 1]?.script !== row.script;
      if (isFirst && scripts.length > 1) chunk.append(h("h3", {}, baseName(scripts[row.script])));
      chunk.append(this.#rowElement(row, start + offset));
    }
  }

  /** @param {Row} row @param {number} index */
  #rowElement({ number, depth, text, marks, step }, index) {
    const problems = this.#story?.problems.filter((problem) => problem.row === index && !problem.is_remark) ?? [];
    const words = h(
      "span",
      { className: depth > 0 ? "words item" : "words" },
      text,
      ...marks.map((mark) => mark.text && h("small", {}, mark.text)),
      ...problems.map((problem) => h("small", { className: "fault" }, problem.text)),
    );
    words.style.paddingLeft = `${Math.min(depth, 8) * 0.9}em`;
    const kinds = new Map(marks.map((mark) => [mark.name ?? t(`mark_${mark.is}`), mark.is]));
    const chips = [...kinds].map(([label, kind]) => h("span", { className: `chip ${kind}` }, label));
    const className = `row ${marks[0].is}${problems.length > 0 ? " faulty" : ""}`;
    // A declaration has no step of its own, so the play starts at the next paragraph that has.
    const onclick = () => {
      const from = step ?? this.#rows.slice(index).find((row) => row.step !== null)?.step;
      if (typeof from === "number") this.play(from);
    };
    const element = h(
      "button",
      { type: "button", className, onclick, tabIndex: -1, title: t("play_from_here") },
      h("span", { className: "number" }, String(number)),
      h("span", { className: "chips" }, ...chips),
      words,
    );
    element.dataset.row = String(index);
    return element;
  }

  /** @param {number} index @returns {HTMLElement | null} */
  #element(index) {
    const chunk = this.root.children[Math.floor(index / CHUNK)];
    if (chunk instanceof HTMLElement) this.#fill(chunk);
    return this.root.querySelector(`[data-row="${index}"]`);
  }

  /** Marks the paragraph that the game is at. @param {number} at */
  follow(at) {
    let index = -1;
    for (const [own, { step }] of this.#rows.entries()) {
      if (step !== null && step <= at && step > (this.#rows[index]?.step ?? -1)) index = own;
    }
    for (const old of this.root.querySelectorAll("[aria-current]")) old.ariaCurrent = null;
    const element = this.#element(index);
    if (element) element.ariaCurrent = "true";
    if (index !== this.#current) this.#bringIntoSight(element);
    this.#current = index;
  }

  /** Only the tab scrolls, and never the whole page. @param {HTMLElement | null} element */
  #bringIntoSight(element) {
    const panel = this.root.parentElement;
    if (!element || !panel) return;
    const below = element.getBoundingClientRect().top - panel.getBoundingClientRect().top;
    if (below < 0 || below > panel.clientHeight - 90) panel.scrollTop += below - panel.clientHeight / 3;
  }

  /** @param {number} index */
  reveal(index) {
    this.#bringIntoSight(this.#element(index));
    this.#element(index)?.focus({ preventScroll: true });
  }
}

/**
 * @param {Problem} problem @param {Summary} [story] Without one, there is nothing to go to.
 * @param {{play: (step: number) => void, reveal: (row: number) => void}} [actions]
 */
export function problemCard({ is_remark, text, code, place, script, row, step, around }, story, actions) {
  const advice = ADVICE.find(({ codes }) => codes.test(code));
  const [before, own, after] = around;
  return h(
    "article",
    { className: is_remark ? "problem remark" : "problem" },
    h("h3", {}, text.charAt(0).toUpperCase() + text.slice(1)),
    place && h("p", { className: "hint" }, place),
    own &&
      h("blockquote", {}, before && h("p", {}, before), h("p", {}, h("mark", {}, own)), after && h("p", {}, after)),
    advice && h("p", {}, h("b", {}, t("what_to_do")), pick(advice.words)),
    story &&
      h(
        "div",
        { className: "actions" },
        script !== null && button(t("edit"), () => order("edit", { script: story.scripts[script] })),
        row !== null && button(t("show_in_script"), () => actions?.reveal(row)),
        step !== null && button(t("play_from_here"), () => actions?.play(step)),
      ),
  );
}

/** @param {StoryMap} map @param {(step: number) => void} play */
export function mapView({ picture, steps }, play) {
  const svg = /** @type {SVGElement} */ (
    new DOMParser().parseFromString(picture, "image/svg+xml").querySelector("svg")
  );
  const [width, height] = ["width", "height"].map((side) => Number(svg.getAttribute(side)));
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.style.cssText = `display: block; margin: auto; width: clamp(${width * 0.62}px, 100%, ${width}px); height: auto`;
  for (const box of /** @type {NodeListOf<SVGElement>} */ (svg.querySelectorAll("[data-passage]"))) {
    const start = () => play(steps[Number(box.dataset.passage)]);
    Object.assign(box, { role: "button", tabIndex: 0, onclick: start });
    box.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      start();
    };
  }
  // The picture brings styles of its own, which must not reach the page.
  const host = h("div", { id: "map" });
  const style = h(
    "style",
    {},
    "g{cursor:pointer;outline:none}g:is(:hover,:focus-visible) rect{stroke:#1f5f8b;stroke-width:3}",
  );
  host.attachShadow({ mode: "open" }).append(svg, style);
  return [h("p", { className: "hint" }, t("map_hint")), host];
}

/** @param {Part[]} cast */
export function castView(cast) {
  const most = Math.max(1, ...cast.map(({ words }) => words));
  /** @param {number} words */
  const bar = (words) => {
    const filled = h("div", { className: "bar" });
    filled.style.width = `${(8 * words) / most}em`;
    return filled;
  };
  /** @param {"lines" | "words"} key */
  const total = (key) => cast.reduce((sum, part) => sum + part[key], 0);
  /** @param {Part} part @param {boolean} [hasBar] */
  const row = ({ name, lines, words }, hasBar = true) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, name),
      ...[lines, words].map((count) => h("td", {}, count.toLocaleString())),
      h("td", {}, hasBar && bar(words)),
    );
  const head = h("tr", {}, ...["character", "lines", "words"].map((key) => h("th", { scope: "col" }, t(key))), h("td"));
  const foot = row({ name: t("total"), lines: total("lines"), words: total("words") }, false);
  return [h("table", {}, h("thead", {}, head), h("tbody", {}, ...cast.map((part) => row(part))), h("tfoot", {}, foot))];
}

/** @param {Asset[]} assets @param {Summary} story */
export function filesView(assets, story) {
  /** @param {Asset} asset */
  const tile = ({ name, kind, has_file }) => {
    const src = `asset/${encodeURIComponent(name)}`;
    const canShow = has_file && kind === "picture" && !/\.tiff?$/i.test(name);
    const look = canShow
      ? h("img", { src, alt: "", loading: "lazy" })
      : h("span", { ariaHidden: "true" }, kind === "sound" ? "♪" : "▢");
    return h("li", {}, look, name);
  };
  const missing = story.problems.filter(({ code }) => MISSING.test(code));
  const groups = ["placeholder", "unused", "used"].flatMap((use) => {
    const own = assets.filter((asset) => asset.use === use);
    return own.length === 0
      ? []
      : [h("h2", {}, t(`files_${use}`, own.length)), h("ul", { className: `tiles ${use}` }, ...own.map(tile))];
  });
  return [
    h("p", { className: "hint" }, t("files_hint")),
    button(t("show_folder"), () => order("reveal", { is_export: false })),
    missing.length > 0 && h("h2", {}, t("files_missing", missing.length)),
    ...missing.map((problem) => problemCard(problem)),
    ...groups,
  ];
}
