// One stage's lines: which are shown, and drawing those in sight. Text enters the page only as text nodes.

/**
 * @typedef {[line: number, label: string, ops: number, successors: number[]]} Block
 * @typedef {{title: string, lines: [number, number], blocks: Block[]}} Graph
 * @typedef {{name: string, ops: number, lines: number[], links: number[], folds: [number, number][], graphs: Graph[],
 *   assets: [number, number][], changes: {added: number[], removed: [number, number][]}}} Stage
 * @type {{title: string, lines: string[], assets: {name: string, remark: string, url: ?string}[], stages: Stage[]}}
 */
const data = JSON.parse(document.getElementById("data").textContent);

const ROW_HEIGHT = 20;
/** Browsers cannot scroll much further. A longer listing scrolls faster instead. */
const TALLEST = 8e6;
/** How many characters of one line are drawn. */
const LONGEST = 10000;
/** How many lines are shown on each side of a change. */
const CONTEXT = 2;

/** @param {string} id */
const byId = (id) => document.getElementById(id);

/** @param {string} tag @param {string} className @param {...(Node|string)} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {number} number @param {string} noun */
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** The first index below `length` that is not before the wanted one. @param {number} length @param {(index: number) => boolean} isBefore */
function partition(length, isBefore) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A stored line's pieces, each after the letter of its class. @param {number} id */
const piecesOf = (id) => (data.lines[id] ? data.lines[id].split("\n") : []);
/** @param {string} piece */
const isLink = (piece) => piece.charCodeAt(0) < 97;
/** @param {number} id */
const plainText = (id) => data.lines[id].slice(1).replace(/\n./g, "");

/** A row is a line's number, or the complement of an index into the stage's removed lines. */
class Listing {
  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.foldEnds = new Map(stage.folds);
    this.folded = new Set();
    this.added = new Set(stage.changes.added);
    this.assets = new Map();
    for (const [line, asset] of stage.assets) this.assets.set(line, [...(this.assets.get(line) ?? []), asset]);
    this.firstLinks = new Uint32Array(stage.lines.length + 1);
    stage.lines.forEach((id, line) => (this.firstLinks[line + 1] = this.firstLinks[line] + piecesOf(id).filter(isLink).length));
    this.onlyChanges = false;
    /** Lines that were jumped to, which `onlyChanges` does not hide. */
    this.revealed = new Set();
    this.current = null;
    this.rows = [];
  }

  /** A removed line counts as the one that it stood before. @param {number} row */
  lineOf(row) {
    return row >= 0 ? row : this.stage.changes.removed[~row][0];
  }

  /** @param {number} row */
  idOf(row) {
    return row >= 0 ? this.stage.lines[row] : this.stage.changes.removed[~row][1];
  }

  /** @param {number} row */
  isChanged(row) {
    return row < 0 || this.added.has(row);
  }

  /** @param {number} link */
  definitionOf(link) {
    return link - this.stage.links[link];
  }

  /** @param {number} link */
  lineOfLink(link) {
    return partition(this.firstLinks.length, (line) => this.firstLinks[line] <= link) - 1;
  }

  /** @param {number} definition */
  usesOf(definition) {
    const uses = [];
    this.stage.links.forEach((back, link) => back !== 0 && link - back === definition && uses.push(link));
    return uses;
  }

  /** Marks the lines near a change, and those that open and close the regions around it. */
  nearChanges() {
    const { lines, folds, changes } = this.stage;
    const near = new Uint8Array(lines.length + 1);
    for (const line of [...changes.added, ...this.revealed]) near.fill(1, Math.max(0, line - CONTEXT), line + CONTEXT + 1);
    for (const [line] of changes.removed) near.fill(1, Math.max(0, line - CONTEXT), line + CONTEXT);
    for (const [start, end] of folds) if (near.subarray(start + 1, end).includes(1)) near[start] = near[end] = 1;
    return near;
  }

  /** The rows in order. @param {boolean} all Whether to list the hidden ones too. */
  listRows(all) {
    const { lines, changes } = this.stage;
    const near = this.onlyChanges && !all ? this.nearChanges() : null;
    const rows = [];
    for (let line = 0, removed = 0, hiddenUntil = -1; line <= lines.length; line++) {
      for (; changes.removed[removed]?.[0] === line; removed++) if (line > hiddenUntil) rows.push(~removed);
      if (line < hiddenUntil || line === lines.length) continue;
      if (!near || near[line]) rows.push(line);
      if (!all && this.folded.has(line)) hiddenUntil = this.foldEnds.get(line);
    }
    return rows;
  }

  /** How many pixels of rows one pixel of scrolling passes. */
  speed() {
    const [whole, view] = [this.rows.length * ROW_HEIGHT, byId("listing").clientHeight];
    return whole > TALLEST ? (whole - view) / (TALLEST - view) : 1;
  }

  update() {
    this.rows = this.listRows(false);
    byId("extent").style.height = `${Math.min(this.rows.length * ROW_HEIGHT, TALLEST)}px`;
    byId("extent").style.setProperty("--number-width", `${String(this.stage.lines.length).length + 1}ch`);
    this.draw();
  }

  /** Unfolds what hides a row, and scrolls to it. @param {number} row */
  reveal(row) {
    const line = this.lineOf(row);
    for (const start of this.folded) if (start < line && line < this.foldEnds.get(start) + (row < 0 ? 1 : 0)) this.folded.delete(start);
    this.revealed.add(line);
    this.current = row;
    this.update();
    const [pane, top] = [byId("listing"), this.rows.indexOf(row) * ROW_HEIGHT];
    const offset = top - pane.scrollTop * this.speed();
    if (offset < 0 || offset > pane.clientHeight - 2 * ROW_HEIGHT) pane.scrollTop = (top - pane.clientHeight / 3) / this.speed();
    this.draw();
  }

  draw() {
    const pane = byId("listing");
    const top = pane.scrollTop * this.speed();
    const first = Math.max(0, Math.floor(top / ROW_HEIGHT) - 5);
    const shown = this.rows.slice(first, first + Math.ceil(pane.clientHeight / ROW_HEIGHT) + 10);
    byId("rows").style.top = `${pane.scrollTop + first * ROW_HEIGHT - top}px`;
    byId("rows").replaceChildren(...shown.map((row, index) => this.drawRow(row, this.rows[first + index - 1])));
    pane.dispatchEvent(new Event("drawn"));
  }

  /** @param {number} row @param {number|undefined} above */
  drawRow(row, above) {
    const end = this.foldEnds.get(row);
    const isFolded = this.folded.has(row);
    const fold = end ? element("span", "fold able", isFolded ? "▸" : "▾") : element("span", "fold");
    const made = element("div", "row", element("span", "number", row >= 0 ? String(row + 1) : ""), fold, this.drawCode(row));
    made.dataset.row = row;
    made.classList.toggle("added", this.added.has(row));
    made.classList.toggle("removed", row < 0);
    made.classList.toggle("current", row === this.current);
    made.classList.toggle("after-gap", this.lineOf(row) > this.lineOf(above ?? row) + 1 && !this.folded.has(above));
    if (isFolded) made.append(element("span", "folded", counted(end - row - 1, "line")));
    for (const index of this.assets.get(row) ?? []) {
      const { name, url } = data.assets[index];
      const isPicture = url?.startsWith("data:image/");
      const chip = isPicture ? Object.assign(element("img", "chip"), { src: url, alt: name }) : element("span", "chip", url ? "♪" : "file");
      chip.title = name;
      chip.dataset.asset = index;
      made.append(chip);
    }
    return made;
  }

  /** @param {number} row */
  drawCode(row) {
    const code = element("span", "code");
    let [link, length] = [this.firstLinks[row], 0];
    for (const piece of piecesOf(this.idOf(row))) {
      const room = LONGEST - length;
      length += piece.length - 1;
      if (room <= 0) continue;
      const span = element("span", piece[0].toLowerCase(), piece.slice(1, room + 1));
      if (row >= 0 && isLink(piece)) span.dataset.link = link++;
      code.append(span);
    }
    if (length > LONGEST) code.append(element("span", "hint", `… and ${counted(length - LONGEST, "more character")}`));
    return code;
  }
}
