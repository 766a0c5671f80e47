// The start of the game in `vn studio`. It takes orders from the page around it, and keeps its place through rebuilds.

import { kindOf, shown, typedValue } from "./formula.js";
import { Game } from "./game.js";
import { answer, firstState, pastOf, plainText, proceed, stateAfter } from "./machine.js";
import { anchorOf, chapterAround, chapterStart, locate, makeSave, openSave } from "./saves.js";

/** A replay gives up after so many lines, as an edit may have made a loop. */
const LONGEST_REPLAY = 200000;

/** @param {Step} step @param {number} at */
function successors(step, at) {
  if (step.do === "menu")
    return [...step.choices.map(({ to }) => to), ...(step.fallback === null ? [] : [step.fallback])];
  if (step.do === "branch") return [step.to, step.otherwise];
  if (step.do === "call") return [at + 1, step.to];
  if (step.do === "jump") return [step.to];
  return step.do === "return" || step.do === "end" ? [] : [at + 1];
}

/**
 * The state at a step, as the shortest way there leaves it, whatever its conditions say.
 * @param {Story} story @param {number} target
 */
function stateAt(story, target) {
  for (const start of [story.start, chapterAround(story, target).start]) {
    /** The step before each. @type {Map<number, number>} */
    const ways = new Map([[start, start]]);
    for (const at of ways.keys()) {
      if (ways.has(target)) break;
      for (const next of successors(story.steps[at], at)) if (!ways.has(next)) ways.set(next, at);
    }
    if (!ways.has(target)) continue;
    const way = [];
    for (let at = target; at !== start; at = ways.get(at) ?? start) way.push(at);
    let state = firstState(story, start);
    for (const to of way.reverse()) {
      try {
        state = stateAfter(story, state, to);
      } catch {
        // On a way that no play takes, a formula may well fail.
        state = { ...state, at: to };
      }
    }
    return state;
  }
  return firstState(story, target);
}

/**
 * The answer that stands for an old one, if the play waits where that was given.
 * @param {Story} old @param {Moment} asked @param {Given} given @param {Story} story @param {Moment} moment
 * @returns {Given | undefined}
 */
function sameAnswer(old, asked, given, story, moment) {
  const [before, now] = [old.steps[asked.state.at], story.steps[moment.state.at]];
  if ("name" in given) {
    const value = story.initial[story.names.indexOf(given.name)];
    const isDue = moment.kind !== "say" || moment.state.at === locate(story, anchorOf(old, asked.state.at));
    return isDue && value && kindOf(value) === kindOf(given.value) ? given : undefined;
  }
  if ("typed" in given) return moment.kind === "ask" ? given : undefined;
  if (before.do !== "menu" || now.do !== "menu" || moment.kind !== "menu") return undefined;
  const text = plainText(before.choices[given.choice].text, asked.state.values);
  const same = moment.offered.find((choice) => plainText(now.choices[choice].text, moment.state.values) === text);
  // An option whose words were changed is told by its position.
  const isInPlace = before.choices.length === now.choices.length && moment.offered.includes(given.choice);
  if (same === undefined && !isInPlace) return undefined;
  return { choice: same ?? given.choice };
}

/**
 * Plays a new story with the answers of an old play, up to the line that was being read.
 * @param {Story} old @param {Moment} last @param {Story} story @param {State} first
 */
function replayed(old, last, story, first) {
  const answers = pastOf(last).filter(({ given }) => given);
  const isOver = last.kind === "end" || last.kind === "fault";
  const anchor = anchorOf(old, last.state.at);
  // The line itself, or else the one that follows its predecessor.
  const target = isOver ? undefined : locate(story, anchor);
  const previous = last.previous && !last.given ? locate(story, anchorOf(old, last.previous.state.at)) : undefined;
  let moment = proceed(story, first);
  let lastAnswered = moment;
  for (let count = 0; count < LONGEST_REPLAY; count++) {
    const [next] = answers;
    const follows = previous !== undefined && moment.previous?.state.at === previous;
    if (!next && !isOver && (target === undefined ? follows || previous === undefined : moment.state.at === target))
      return moment;
    const given = next?.given && next.previous && sameAnswer(old, next.previous, next.given, story, moment);
    const after = given || moment.kind === "say" ? answer(story, moment, given) : undefined;
    if (!after) break;
    moment = after;
    if (given) {
      answers.shift();
      lastAnswered = moment;
    }
  }
  if (isOver) return moment;
  // The old answers no longer lead there.
  return target === undefined ? lastAnswered : openSave(story, makeSave(old, last)).moment;
}

class Preview extends Game {
  /** Where the play began, unless that was the start. @type {Anchor | undefined} */
  #origin;

  onMoment = () => {
    const { story, moment } = this;
    if (!moment) return;
    const variables = moment.state.values.map((value, index) => ({
      name: story.names[index],
      kind: kindOf(value),
      value: shown(value),
    }));
    const isOver = this.root.classList.contains("closing");
    this.root.classList.toggle("over", isOver);
    parent.postMessage({ aspect: story.width / story.height, at: moment.state.at, isOver, variables }, "*");
  };

  /** There is no title screen. A story that has ended stays at its last words. */
  showTitle() {
    const hasJustEnded = this.moment?.kind === "end" && this.root.dataset.state === "busy";
    if (hasJustEnded && this.moment?.previous) this.show(this.moment.previous);
    else this.playFrom();
  }

  /** @param {number} [at] */
  playFrom(at) {
    const { story } = this;
    const moment = proceed(story, at === undefined ? firstState(story) : stateAt(story, at));
    this.#origin = at === undefined ? undefined : anchorOf(story, moment.state.at);
    this.show(moment);
  }

  /** @param {string} name @param {string} typed */
  setVariable(name, typed) {
    const { story, moment } = this;
    const old = moment?.state.values[story.names.indexOf(name)];
    const value = old && typedValue(story, typed, old);
    const changed = moment && value && answer(story, moment, { name, value });
    if (changed) this.show({ ...changed, lines: [] });
    else this.onMoment();
  }

  /** @param {Story} story */
  change(story) {
    const { story: old, moment } = this;
    this.setStory(story);
    if (!moment) return this.playFrom();
    const origin = this.#origin && (locate(story, this.#origin) ?? chapterStart(story, this.#origin.chapter));
    this.show(
      replayed(old, moment, story, origin === undefined || origin < 0 ? firstState(story) : stateAt(story, origin)),
    );
  }

  /** @param {number} version */
  reload(version) {
    const style = /** @type {HTMLLinkElement} */ (document.querySelector("link[rel=stylesheet]"));
    const script = Object.assign(document.createElement("script"), { src: `story.js?v=${version}` });
    script.onload = () => {
      script.remove();
      // A new font shows in the query, as any changed file does.
      if (window.irloomStory.query !== this.story.query) style.href = `game.css?v=${version}`;
      this.change(window.irloomStory);
    };
    document.head.append(script);
  }
}

const preview = new Preview(window.irloomStory);
preview.playFrom();
window.addEventListener("message", ({ source, data }) => {
  if (source !== parent) return;
  if (data.order === "reload") preview.reload(data.version);
  if (data.order === "play") preview.playFrom(data.step);
  if (data.order === "set") preview.setVariable(data.name, data.value);
});
