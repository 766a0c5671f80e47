// Saves that outlive edits of the story, and where the browser keeps them.

import { kindOf } from "./formula.js";
import { firstState, pastOf, proceed, word } from "./machine.js";

const SAVE_FORMAT = 1;
/** How far a player can go back after loading. */
const SAVED_MOMENTS = 40;
const SAMPLED_LINES = 24;

/** What tells a step from others, if a play can wait at it. @param {Story} story @param {Step} step */
function keyOf(story, step) {
  /** @param {Run[]} runs */
  const text = (runs) =>
    runs
      .map((run) => (typeof run === "object" ? run.words : run))
      .map((words) => (typeof words === "number" ? `{${story.names[words]}}` : words))
      .join("");
  if (step.do === "say") return `say ${text(step.text)}`;
  if (step.do === "menu") return `menu ${step.choices.map((choice) => text(choice.text)).join("|")}`;
  if (step.do === "ask") return `ask ${story.names[step.variable]}`;
  return step.do === "call" ? `call ${chapterAround(story, step.to).name}` : "";
}

/** @param {Story} story @param {number} at */
export function chapterAround(story, at) {
  for (let start = at; start >= 0; start--) {
    const step = story.steps[start];
    if (step.do === "chapter") return { start, name: step.name };
  }
  return { start: story.start, name: "" };
}

/** The anchor of each step of a chapter that has one. @param {Story} story @param {number} start */
function anchorsFrom(story, start) {
  const keyed = [];
  for (let at = start + 1; at < story.steps.length && story.steps[at].do !== "chapter"; at++) {
    const key = keyOf(story, story.steps[at]);
    if (key) keyed.push({ at, key });
  }
  const chapter = chapterAround(story, start).name;
  return keyed.map(({ at, key }, nth, all) => ({
    at,
    anchor: { chapter, nth, key, before: all[nth - 1]?.key ?? "", after: all[nth + 1]?.key ?? "" },
  }));
}

/** A step at which no play waits gets that of the last one before it. @param {Story} story @param {number} at */
export function anchorOf(story, at) {
  const { start, name } = chapterAround(story, at);
  const found = anchorsFrom(story, start).findLast((own) => own.at <= at);
  return found?.anchor ?? { chapter: name, nth: 0, key: "", before: "", after: "" };
}

/** The first step of the chapter with this name, or -1. @param {Story} story @param {string} name */
export const chapterStart = (story, name) =>
  story.steps.findIndex((step) => step.do === "chapter" && step.name === name);

/**
 * The step that an anchor means now: one with its words, or else the one between its neighbours.
 * @param {Story} story @param {Anchor} wanted
 */
export function locate(story, wanted) {
  const own = chapterStart(story, wanted.chapter);
  const starts = own >= 0 ? [own] : story.steps.flatMap((step, at) => (step.do === "chapter" ? [at] : []));
  const candidates = starts.flatMap((start) => anchorsFrom(story, start));
  const isUnique = candidates.filter(({ anchor }) => anchor.key === wanted.key).length === 1;
  /** @param {Anchor} anchor */
  const likeness = (anchor) => {
    const neighbours = Number(anchor.before === wanted.before) + Number(anchor.after === wanted.after);
    if (anchor.key === wanted.key) return neighbours > 0 || isUnique ? 2 + 2 * neighbours : 0;
    const isSameKind = anchor.key.split(" ")[0] === wanted.key.split(" ")[0];
    return neighbours === 2 && isSameKind && (own >= 0 || wanted.before || wanted.after) ? 3 : 0;
  };
  /** @param {Anchor} anchor */
  const distance = (anchor) => Math.abs(anchor.nth - wanted.nth);
  const fitting = candidates.filter(({ anchor }) => likeness(anchor) > 0);
  fitting.sort((a, b) => likeness(b.anchor) - likeness(a.anchor) || distance(a.anchor) - distance(b.anchor));
  return fitting.at(0)?.at;
}

/** @param {Story} story @param {Moment} moment @returns {Save} */
export function makeSave(story, moment) {
  const { calls, at } = moment.state;
  return {
    format: SAVE_FORMAT,
    time: Date.now(),
    edition: story.edition,
    names: story.names,
    anchors: [...calls, { at }].map((frame) => anchorOf(story, frame.at)),
    past: pastOf(moment, SAVED_MOMENTS).map(({ state, lines }) => ({ state, lines })),
  };
}

/**
 * The state of a save in a story that has been edited since, and the words that explain it.
 * @param {Story} story @param {Save} save @param {State} old @returns {{state: State, notice: string}}
 */
function carriedOver(story, save, old) {
  /** Variables go by name, and one that is new or of another kind starts afresh. @param {Snapshot} snapshot */
  const renewed = ({ values, stage }) => ({
    stage: { ...stage, music: story.music.find((file) => file === stage.music) ?? null },
    values: story.initial.map((first, index) => {
      const value = values[save.names.indexOf(story.names[index])];
      return value && kindOf(value) === kindOf(first) ? value : first;
    }),
  });
  /** @type {Frame[]} */
  const calls = [];
  for (const [depth, anchor] of save.anchors.entries()) {
    const entry = renewed((old.calls[depth] ?? old).entry);
    const at = locate(story, anchor);
    const start = chapterStart(story, anchor.chapter);
    if (at !== undefined && depth === old.calls.length) {
      return { state: { ...renewed(old), at, entry, calls }, notice: word(story, "moved_line") };
    }
    if (at === undefined && start >= 0) {
      // With the variables as they were then, so that nothing counts twice.
      return { state: { ...entry, at: start, entry, calls }, notice: word(story, "moved_chapter", anchor.chapter) };
    }
    if (at === undefined) break;
    calls.push({ at, entry });
  }
  const caller = calls.pop();
  if (!caller) return { state: firstState(story), notice: word(story, "moved_start") };
  const { start, name } = chapterAround(story, caller.at);
  return {
    state: { ...caller.entry, at: start, entry: caller.entry, calls },
    notice: word(story, "moved_chapter", name),
  };
}

/**
 * It throws if the save is damaged, or of a later format.
 * @param {Story} story @param {Save} save @returns {{moment: Moment, notice?: string}}
 */
export function openSave(story, save) {
  const last = save.past.at(-1);
  if (save.format !== SAVE_FORMAT || !last) throw new RangeError("unknown format");
  if (save.edition === story.edition) {
    /** @type {Moment[]} */
    const past = [];
    for (const { state, lines } of save.past) past.push({ ...proceed(story, state), lines, previous: past.at(-1) });
    return { moment: past[past.length - 1] };
  }
  const { state, notice } = carriedOver(story, save, last.state);
  const moment = proceed(story, state);
  moment.lines.unshift(...save.past.slice(0, -1).flatMap(({ lines }) => lines));
  return { moment, notice };
}

/** One game's share of the browser's storage. Where there is none, things last until the page is closed. */
export class Shelf {
  /** @type {Map<string, string>} */
  #memory = new Map();
  #prefix = "irloom/";

  /** @param {Story} story */
  constructor(story) {
    this.#prefix += `${this.#identify(story)}/`;
  }

  /**
   * Games on one host share its storage, and a new upload may have another address or a mended title. So a game is
   * the same as an earlier one if two of these agree: its title and author, its folder, and a good part of its lines.
   * @param {Story} story
   */
  #identify(story) {
    const name = JSON.stringify([story.title, story.author]);
    const folder = location.pathname.replace(/[^/]*$/, "");
    const lines = story.steps.filter((step) => step.do === "say");
    /** @param {Step} step */
    const opening = (step) => keyOf(story, step).slice(0, 48);
    /** @type {Set<string> | undefined} */
    let openings;
    /** @param {string[]} sample */
    const isAlike = (sample) => {
      openings ??= new Set(lines.map(opening));
      return sample.filter((line) => openings?.has(line)).length * 2 > sample.length;
    };
    const stored = this.get("games");
    /** @type {{id: number, name: string, folder: string, sample: string[]}[]} */
    const games = Array.isArray(stored) ? stored : [];
    const own =
      games.find((game) => game.name === name && game.folder === folder) ??
      games.find((game) => (game.name === name || game.folder === folder) && isAlike(game.sample));
    const id = own?.id ?? Math.max(0, ...games.map((game) => game.id)) + 1;
    const every = Math.ceil(lines.length / SAMPLED_LINES);
    const sample = lines.filter((_, index) => index % every === 0).map(opening);
    this.set("games", [...games.filter((game) => game !== own), { id, name, folder, sample }]);
    return id;
  }

  /** Undefined if there is none, and null if it is damaged. @param {string} key @returns {unknown} */
  get(key) {
    let text = this.#memory.get(this.#prefix + key);
    try {
      text ??= localStorage.getItem(this.#prefix + key) ?? undefined;
      return text === undefined ? undefined : JSON.parse(text);
    } catch {
      return text === undefined ? undefined : null;
    }
  }

  /** Whether it will outlast the page. @param {string} key @param {unknown} value */
  set(key, value) {
    const text = JSON.stringify(value);
    try {
      localStorage.setItem(this.#prefix + key, text);
      this.#memory.delete(this.#prefix + key);
      return true;
    } catch {
      this.#memory.set(this.#prefix + key, text);
      return false;
    }
  }
}
