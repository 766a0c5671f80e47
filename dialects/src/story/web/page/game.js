// The game on the page: it shows each moment, and turns clicks, keys and touches into answers.

import { address, button, element, prefersStillness, styledText } from "./elements.js";
import { shown } from "./formula.js";
import { answer, firstState, plainText, proceed, word } from "./machine.js";
import { AUTOMATIC_SLOT, Menu } from "./menus.js";
import { makeSave, openSave, Shelf } from "./saves.js";
import { Channel } from "./sound.js";
import { pictureElement, Screen } from "./stage.js";

/** Each from 0 to 1. @type {Settings} */
const USUAL_SETTINGS = { speed: 0.6, delay: 0.4, music: 0.7, sound: 0.8, voice: 1 };
const SKIP_DELAY = 60;
const SWIPE_LENGTH = 70;
const NOTICE_TIME = 12000;

export class Game {
  /** Absent at the title screen. @type {Moment | undefined} */
  moment;
  /** @type {"auto" | "skip" | undefined} */
  #pace;
  /** Ends the transition or the pause that is under way. @type {(() => void) | undefined} */
  #hurry;
  /** Each new thing to show takes the next number, and whatever waits for an older one gives up. */
  #turn = 0;
  #isRevealing = false;
  #screen = new Screen();
  #name = element("div", { id: "name" });
  #text = element("div", { id: "text" });
  #portrait = element("div", { id: "portrait" });
  #box = element("div", { id: "box" }, this.#portrait);
  #prompt = element("div", { id: "prompt" });
  #reports = element("div", { id: "reports", role: "alert" });
  #notice = element("div", { id: "notice", role: "status" });
  #bar = element("nav", { id: "bar" });
  #title = element("section", { id: "title" });
  root = element("main", { id: "game", tabIndex: -1 });
  channels = { music: new Channel(true), sound: new Channel(false), voice: new Channel(false) };
  settings = USUAL_SETTINGS;
  /** Called at each moment that is shown. */
  onMoment = () => {};

  /** @param {Story} story */
  constructor(story) {
    this.story = story;
    this.shelf = new Shelf(story);
    const seen = this.shelf.get("seen");
    /** The pictures and the music that the gallery may show. @type {Set<string>} */
    this.seen = new Set(Array.isArray(seen) ? seen : []);
    this.applySettings(this.shelf.get("settings") ?? {});
    this.#box.append(element("div", { id: "line", ariaLive: "polite", ariaAtomic: "true" }, this.#name, this.#text));
    const panel = element("div", { id: "panel" }, this.#prompt, this.#box, this.#bar);
    this.root.append(this.#screen.root, panel, this.#title, this.#reports, this.#notice);
    document.body.append(this.root);
    this.setStory(story);
    this.#listen();
  }

  /** @param {Story} story */
  setStory(story) {
    this.story = story;
    document.body.style.setProperty("--aspect", String(story.width / story.height));
    /** @param {string} key @param {() => void} act */
    const control = (key, act) => button(key, act, word(story, key));
    this.#bar.replaceChildren(
      control("back", () => this.back()),
      control("history", () => this.openMenu("history")),
      control("auto", () => this.#togglePace("auto")),
      control("skip", () => this.#togglePace("skip")),
      control("save", () => this.openMenu("save")),
      control("load", () => this.openMenu("load")),
      control("settings", () => this.openMenu("settings")),
      Object.assign(
        button("next", () => this.onward(), "▸"),
        { ariaLabel: word(story, "next") },
      ),
    );
    this.#setPace(undefined);
  }

  #listen() {
    this.root.addEventListener("click", (event) => {
      const target = /** @type {Element} */ (event.target);
      if (!target.closest("button, form, #notice") && target.isConnected) this.onward();
    });
    // After a click on one of these, Space should go on with the story and not press it again.
    this.#bar.addEventListener("click", (event) => event.detail > 0 && this.root.focus(), { capture: true });
    let touchedAt = 0;
    const noteTouch = (/** @type {TouchEvent} */ event) => {
      touchedAt = event.touches[0].clientX;
    };
    this.root.addEventListener("touchstart", noteTouch, { passive: true });
    this.root.addEventListener("touchend", (event) => {
      if (event.changedTouches[0].clientX - touchedAt > SWIPE_LENGTH) this.back();
    });
    this.#notice.onclick = () => this.#notice.replaceChildren();
    document.addEventListener("keydown", (event) => {
      const target = /** @type {Element} */ (event.target);
      const isTyped = target.matches("input") && event.key !== "Escape";
      const isPress = target.matches("button") && (event.key === " " || event.key === "Enter");
      const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
      const act = this.#actionOf(event.key.length === 1 ? event.key.toLowerCase() : event.key);
      if (!act || !this.moment || isTyped || isPress || isShortcut || document.querySelector("dialog")) return;
      event.preventDefault();
      act();
    });
  }

  /** @param {string} key @returns {(() => void) | undefined} */
  #actionOf(key) {
    const choices = [...this.#prompt.querySelectorAll("button")];
    if (this.root.dataset.state === "menu" && /^[1-9]$/.test(key)) return () => choices[Number(key) - 1]?.click();
    if (this.root.dataset.state === "menu" && (key === "ArrowDown" || key === "ArrowUp")) {
      const focused = choices.findIndex((choice) => choice.matches(":focus"));
      return () => choices.at(key === "ArrowDown" ? (focused + 1) % choices.length : Math.max(focused, 0) - 1)?.focus();
    }
    if ([" ", "Enter", "ArrowRight", "PageDown"].includes(key)) return () => this.onward();
    if (["ArrowLeft", "PageUp", "Backspace"].includes(key)) return () => this.back();
    if (key === "a" || key === "s") return () => this.#togglePace(key === "a" ? "auto" : "skip");
    if (key === "h" || key === "Escape") return () => this.openMenu(key === "h" ? "history" : "save");
    return undefined;
  }

  /** @param {object} changes */
  applySettings(changes) {
    const valid = Object.entries(changes).filter(([, value]) => typeof value === "number" && value >= 0 && value <= 1);
    this.settings = { ...this.settings, ...Object.fromEntries(valid) };
    this.shelf.set("settings", this.settings);
    for (const name of /** @type {const} */ (["music", "sound", "voice"])) {
      this.channels[name].setVolume(this.settings[name]);
    }
  }

  /** @param {string} page */
  openMenu(page) {
    this.#setPace(undefined);
    return new Menu(this, page);
  }

  resumeMusic() {
    const music = this.moment?.state.stage.music;
    this.channels.music.play(music ? address(this.story, music) : null, 0.5);
  }

  /** @param {string} text */
  tell(text) {
    const line = element("p", {}, text);
    this.#notice.replaceChildren(line);
    setTimeout(() => line.remove(), NOTICE_TIME);
  }

  showTitle() {
    const { story } = this;
    this.moment = undefined;
    this.#begin("title");
    this.#setPace(undefined);
    this.resumeMusic();
    this.#screen.show(story, { background: story.images[story.cover ?? -1]?.id ?? null, sprites: [], music: null });
    const canContinue = this.shelf.get(`save/${AUTOMATIC_SLOT}`) !== undefined;
    const choices = element(
      "nav",
      {},
      canContinue && button("continue", () => this.load(AUTOMATIC_SLOT), word(story, "continue")),
      button("start", () => this.show(proceed(story, firstState(story)), true), word(story, "start")),
      ...Menu.pages(this).map((page) => button(page, () => this.openMenu(page), word(story, page))),
    );
    const author = story.author ? element("p", {}, word(story, "by", story.author)) : "";
    this.#title.replaceChildren(element("h1", {}, story.title), author, choices);
    choices.querySelector("button")?.focus({ preventScroll: true });
  }

  /** Whether the save will outlast the page. @param {string} slot */
  save(slot) {
    return this.moment !== undefined && this.shelf.set(`save/${slot}`, makeSave(this.story, this.moment));
  }

  /** @param {string} slot */
  load(slot) {
    let opened;
    try {
      opened = openSave(this.story, /** @type {Save} */ (this.shelf.get(`save/${slot}`)));
    } catch {
      return this.tell(word(this.story, "unreadable"));
    }
    this.show(opened.moment);
    if (opened.notice) this.tell(opened.notice);
  }

  back() {
    this.#setPace(undefined);
    if (this.moment?.previous) this.show(this.moment.previous);
  }

  /** What a click does. */
  onward() {
    if (this.#pace === "skip") this.#setPace(undefined);
    else if (this.#hurry) this.#hurry();
    else if (this.#isRevealing) this.#isRevealing = false;
    else if (this.moment?.kind === "say") this.#give();
    else if (this.moment?.kind === "end" || this.moment?.kind === "fault") this.showTitle();
  }

  /** Whether the answer was taken. @param {Given} [given] */
  #give(given) {
    const next = this.moment && answer(this.story, this.moment, given);
    if (next) this.show(next, true);
    return next !== undefined;
  }

  /** @param {"auto" | "skip" | undefined} pace */
  #setPace(pace) {
    this.#pace = pace;
    for (const own of ["auto", "skip"]) {
      this.#bar.querySelector(`.${own}`)?.setAttribute("aria-pressed", String(own === pace));
    }
  }

  /** @param {"auto" | "skip"} pace */
  #togglePace(pace) {
    this.#setPace(this.#pace === pace ? undefined : pace);
    if (this.#pace === "skip") this.#hurry?.();
  }

  /** Clears what the last turn showed, and gives the number of the new one. @param {string} state */
  #begin(state) {
    this.#hurry?.();
    this.#isRevealing = false;
    this.root.dataset.state = state;
    this.root.classList.remove("closing");
    if (this.#prompt.matches(":focus-within") || this.#title.matches(":focus-within")) {
      this.root.focus({ preventScroll: true });
    }
    for (const part of [this.#prompt, this.#title, this.#reports, this.#notice]) part.replaceChildren();
    this.channels.voice.play(null);
    return ++this.#turn;
  }

  /** Waits, unless the player clicks. @param {number} seconds @returns {Promise<void>} */
  #wait(seconds) {
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#hurry?.(), seconds * 1000);
      this.#hurry = () => {
        clearTimeout(timer);
        this.#hurry = undefined;
        resolve();
      };
    });
  }

  /** @param {Moment} moment @param {boolean} [isNew] The play has just come here, so its cues are played. */
  async show(moment, isNew = false) {
    const { story } = this;
    this.moment = moment;
    const turn = this.#begin("busy");
    this.#screen.fetchAhead(story, moment.state.at);
    for (const { step, stage } of isNew ? moment.cues : []) {
      this.root.dispatchEvent(new CustomEvent("irloom-cue", { detail: step, bubbles: true }));
      // A loop that has been stopped is not worth watching.
      if (moment.kind === "fault") continue;
      const seconds = this.#perform(step, stage);
      if (seconds > 0) await this.#wait(seconds);
      if (turn !== this.#turn) return;
      this.#screen.show(story, stage);
    }
    this.#screen.show(story, moment.state.stage);
    this.resumeMusic();
    const reports = new Set(moment.cues.flatMap(({ step }) => (step.do === "report" ? [step.text] : [])));
    this.#reports.append(...[...reports].map((text) => element("p", {}, text)));
    this.#present(moment, turn);
    if (this.moment && !this.root.classList.contains("closing")) this.save(AUTOMATIC_SLOT);
    this.onMoment();
  }

  /** Starts a cue, and gives the seconds that it takes. @param {Step} step @param {Stage} stage */
  #perform(step, stage) {
    const { story } = this;
    for (const id of [stage.background, stage.music]) {
      if (id && !this.seen.has(id)) this.shelf.set("seen", [...this.seen.add(id)]);
    }
    if (this.#pace === "skip") return 0;
    if (step.do === "music") this.channels.music.play(step.file && address(story, step.file), step.fade);
    if (step.do === "sound") this.channels.sound.play(address(story, step.file));
    if (step.do === "pause") return step.seconds;
    if (!("effect" in step) || !step.effect || prefersStillness()) return 0;
    this.#screen.change(story, stage, step.effect);
    return step.effect.seconds;
  }

  /** @param {Moment} moment @param {number} turn */
  #present(moment, turn) {
    const { story } = this;
    const { at, values } = moment.state;
    const step = story.steps[at];
    if (moment.kind !== "say") this.#setPace(this.#pace === "auto" && moment.kind !== "end" ? "auto" : undefined);
    const before = moment.previous && story.steps[moment.previous.state.at];
    const hadLastWords = before?.do === "say" && before.closing;
    if (moment.kind === "end" && hadLastWords && !this.#reports.hasChildNodes()) return this.showTitle();
    this.root.dataset.state = moment.kind;
    this.#bar.querySelector(".back")?.setAttribute("aria-disabled", String(!moment.previous));
    if (moment.kind === "end" || moment.kind === "fault") {
      this.root.classList.add("closing");
      this.#write([moment.fault ?? word(story, "the_end")], values);
    } else if (step.do === "say") {
      this.root.classList.toggle("closing", step.closing === true);
      this.#write(step.text, values, step.speaker, step.portrait);
      if (step.voice && this.#pace !== "skip") this.channels.voice.play(address(story, step.voice));
      if (step.closing) this.#setPace(undefined);
      this.#runLine(turn);
    } else if (step.do === "menu") {
      this.#write(step.question ?? [], values);
      const choose = (/** @type {number} */ choice) =>
        button("choice", () => this.#give({ choice }), plainText(step.choices[choice].text, values));
      const choices = element("div", { role: "group" }, ...moment.offered.map(choose));
      choices.setAttribute("aria-labelledby", "text");
      this.#prompt.append(choices);
      // A screen reader goes to the options, but a key that is still held picks none of them.
      choices.tabIndex = -1;
      if (document.hasFocus()) choices.focus({ preventScroll: true });
    } else if (step.do === "ask") {
      this.#write([], values);
      this.#ask(plainText(step.prompt, values), values[step.variable]);
    }
  }

  /** @param {Run[]} text @param {Datum[]} values @param {number} [speaker] @param {number} [portrait] */
  #write(text, values, speaker, portrait) {
    const { story } = this;
    const own = speaker === undefined ? undefined : story.speakers[speaker];
    this.#name.textContent = own ? plainText(own.name, values) : "";
    this.#name.style.color = own?.name_color ?? "";
    this.#text.replaceChildren(...styledText(text, values));
    this.#text.style.color = (own ? own.text_color : story.narrator_color) ?? "";
    this.#box.classList.toggle("empty", text.length === 0);
    this.#portrait.replaceChildren(
      ...(portrait === undefined ? [] : [pictureElement(story, story.images[portrait], "whole")]),
    );
  }

  /** @param {string} prompt @param {Datum} old */
  #ask(prompt, old) {
    const input = element("input", { placeholder: shown(old), maxLength: 200, autocomplete: "off" });
    const hint = element("p", { role: "alert" });
    const submit = () => {
      if (!this.#give({ typed: input.value }))
        hint.textContent = word(this.story, "truth" in old ? "wants_truth" : "wants_number");
    };
    // A sandboxed frame, as on some hosts, lets no form be submitted.
    input.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      submit();
    };
    this.#prompt.append(
      element("form", {}, element("label", {}, prompt, input), hint, button("ok", submit, word(this.story, "ok"))),
    );
    if (document.hasFocus()) input.focus({ preventScroll: true });
  }

  /**
   * Lets the line appear bit by bit, and goes on by itself in Auto and Skip. The whole text is in the page from the
   * start, for screen readers: what is still to come is only painted transparent.
   * @param {number} turn
   */
  #runLine(turn) {
    const length = this.#text.textContent?.length ?? 0;
    const { speed } = this.settings;
    const start = performance.now();
    let readFrom = start;
    this.#isRevealing = speed < 1 && !prefersStillness() && "highlights" in CSS;
    const tick = () => {
      if (turn !== this.#turn) return;
      const now = performance.now();
      const revealed = Math.floor(((now - start) / 1000) * (10 + 140 * speed * speed));
      this.#isRevealing &&= revealed < length && this.#pace !== "skip";
      this.#hideFrom(this.#isRevealing ? revealed : length);
      if (this.#isRevealing || this.channels.voice.isBusy) readFrom = now;
      const readingTime = (600 + 45 * length) * (0.3 + 2 * this.settings.delay);
      const isDue = this.#pace === "skip" || (this.#pace === "auto" && now - readFrom > readingTime);
      if (isDue) setTimeout(() => turn === this.#turn && (this.#pace ? this.#give() : tick()), SKIP_DELAY);
      else setTimeout(tick, this.#isRevealing ? 16 : 100);
    };
    tick();
  }

  /** @param {number} offset */
  #hideFrom(offset) {
    CSS.highlights?.delete("unread");
    const walker = document.createTreeWalker(this.#text, NodeFilter.SHOW_TEXT);
    let rest = offset;
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const length = node.textContent?.length ?? 0;
      if (rest < length) {
        const range = new Range();
        range.selectNodeContents(this.#text);
        range.setStart(node, rest);
        CSS.highlights.set("unread", new Highlight(range));
        return;
      }
      rest -= length;
    }
  }
}
