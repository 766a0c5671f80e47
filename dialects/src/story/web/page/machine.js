// Takes the steps of a story, as `player/machine.rs` does. It knows nothing of the page.

import { evaluate, Fault, isTrue, shown, typedValue } from "./formula.js";

/** @param {Run} run @param {Datum[]} values */
export function runText(run, values) {
  const words = typeof run === "object" ? run.words : run;
  return typeof words === "number" ? shown(values[words]) : words;
}

/** @param {Run[]} runs @param {Datum[]} values */
export const plainText = (runs, values) => runs.map((run) => runText(run, values)).join("");

/** @param {Story} story @param {string} key @param {string} [name] */
export const word = (story, key, name = "") => story.words[key].replace("{0}", () => name);

/** @param {Story} story @param {number} [at] @returns {State} */
export function firstState(story, at = story.start) {
  const entry = { values: story.initial, stage: { background: null, sprites: [], music: null } };
  return { ...entry, at, entry, calls: [] };
}

/** @param {Story} story @param {Stage} stage @param {Step} step @returns {Stage} */
function stageAfter(story, stage, step) {
  if (step.do === "music") return { ...stage, music: step.file };
  if (step.do === "scene") {
    return { ...stage, background: step.image === null ? null : story.images[step.image].id, sprites: [] };
  }
  if (step.do !== "show" && step.do !== "hide") return stage;
  const { id, name } = story.images[step.image];
  const tag = name.split(" ")[0];
  const sprites = [...stage.sprites];
  const index = sprites.findIndex((sprite) => sprite.tag === tag);
  sprites.splice(
    index < 0 ? sprites.length : index,
    1,
    ...(step.do === "show" ? [{ id, tag, place: step.place }] : []),
  );
  return { ...stage, sprites };
}

/** @param {Story} story @param {Sum} sum @param {Datum[]} values */
function compute(story, sum, values) {
  try {
    const value = evaluate(story, sum.formula, values);
    if (sum.place && "text" in value && [...value.text].length > story.limits.text) throw new Fault("too_long");
    return value;
  } catch (fault) {
    throw fault instanceof Fault ? new Fault(fault.message, { cause: sum.place }) : fault;
  }
}

/** @param {State} state @param {number} variable @param {Datum} value @returns {State} */
export const withValue = (state, variable, value) => ({
  ...state,
  values: state.values.map((old, index) => (index === variable ? value : old)),
});

/**
 * The state once a step has had its effect, at the step `to`.
 * @param {Story} story @param {State} state @param {number} to @returns {State}
 */
export function stateAfter(story, state, to) {
  const step = story.steps[state.at];
  const next = { ...state, at: to, stage: stageAfter(story, state.stage, step) };
  if (step.do === "chapter") next.entry = { values: state.values, stage: state.stage };
  if (step.do === "call" && to === step.to) next.calls = [...state.calls, { at: state.at, entry: state.entry }];
  return step.do === "set" ? withValue(next, step.variable, compute(story, step.value, state.values)) : next;
}

/** @param {Story} story @param {Step} step @param {Datum[]} values @returns {LogLine[]} */
function linesOf(story, step, values) {
  if (step.do === "ask") return [{ text: plainText(step.prompt, values) }];
  if (step.do === "menu" && step.question) return [{ text: plainText(step.question, values) }];
  if (step.do !== "say") return [];
  const speaker = step.speaker === undefined ? undefined : story.speakers[step.speaker];
  const name = speaker && plainText(speaker.name, values);
  return [{ name, color: speaker?.name_color, text: plainText(step.text, values) }];
}

/** Plays on until the player is needed. @param {Story} story @param {State} from @returns {Moment} */
export function proceed(story, from) {
  let state = from;
  let rounds = 0;
  /** @type {Moment["cues"]} */
  const cues = [];
  /** @param {Moment["kind"]} kind @param {number[]} [offered] @returns {Moment} */
  const wait = (kind, offered = []) => {
    const lines = kind === "fault" ? [] : linesOf(story, story.steps[state.at], state.values);
    return { state, kind, offered, cues, lines };
  };
  /** @param {Sum | null} condition */
  const holds = (condition) => !condition || isTrue(compute(story, condition, state.values));
  try {
    for (;;) {
      const step = story.steps[state.at];
      let to = state.at + 1;
      switch (step.do) {
        case "say":
        case "ask":
        case "end":
          return wait(step.do);
        case "menu": {
          const offered = step.choices.flatMap((choice, index) => (holds(choice.condition) ? [index] : []));
          if (offered.length > 0 || step.fallback === null) return wait("menu", offered);
          to = step.fallback;
          break;
        }
        case "return": {
          const call = state.calls.at(-1);
          if (!call) return wait("end");
          state = { ...state, at: call.at + 1, entry: call.entry, calls: state.calls.slice(0, -1) };
          continue;
        }
        case "branch":
          to = holds(step.condition) ? step.to : step.otherwise;
          break;
        case "jump":
        case "call":
          to = step.to;
          break;
        case "round":
          rounds += step.count;
          if (rounds > story.limits.rounds) throw new Fault("endless", { cause: step.place });
          break;
        case "chapter":
        case "set":
          break;
        default:
          cues.push({ step, stage: stageAfter(story, state.stage, step) });
      }
      state = stateAfter(story, state, to);
    }
  } catch (fault) {
    if (!(fault instanceof Fault)) throw fault;
    return { ...wait("fault"), fault: word(story, fault.message, String(fault.cause)) };
  }
}

/**
 * What comes after a moment. Absent if typed text is of the wrong kind.
 * @param {Story} story @param {Moment} moment @param {Given} [given] @returns {Moment | undefined}
 */
export function answer(story, moment, given) {
  const { at, values } = moment.state;
  const step = story.steps[at];
  let state = { ...moment.state, at: at + 1 };
  let text;
  if (given && "name" in given) {
    state = withValue(moment.state, story.names.indexOf(given.name), given.value);
  } else if (given && "choice" in given && step.do === "menu") {
    state.at = step.choices[given.choice].to;
    text = plainText(step.choices[given.choice].text, values);
  } else if (given && "typed" in given && step.do === "ask") {
    const value = typedValue(story, given.typed, values[step.variable]);
    if (!value) return undefined;
    state = withValue(state, step.variable, value);
    text = shown(value);
  }
  const next = proceed(story, state);
  if (text !== undefined) next.lines.unshift({ text, isAnswer: true });
  return { ...next, previous: moment, given };
}

/** The moments that led to this one, and itself last. @param {Moment} moment @param {number} [most] */
export function pastOf(moment, most = Number.POSITIVE_INFINITY) {
  const past = [];
  /** @type {Moment | undefined} */
  let earlier = moment;
  for (; earlier && past.length < most; earlier = earlier.previous) past.push(earlier);
  return past.reverse();
}
