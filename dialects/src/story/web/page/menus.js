// The menu over the game: saves, history, the gallery and the settings.

import { address, button, element } from "./elements.js";
import { pastOf, word } from "./machine.js";
import { pictureElement, stageElement } from "./stage.js";

/** @typedef {import("./game.js").Game} Game */

const SLOTS = ["1", "2", "3", "4", "5", "6", "7", "8"];
export const AUTOMATIC_SLOT = "auto";
const HISTORY_LENGTH = 250;

/** A dialog that leaves the page when it closes. @param {string} className @param {string} label */
function openDialog(className, label) {
  const dialog = document.body.appendChild(element("dialog", { className, ariaLabel: label }));
  dialog.onclose = () => dialog.remove();
  return dialog;
}

/** @param {Story} story @param {string} question @param {() => void} act */
function confirmFirst(story, question, act) {
  const dialog = openDialog("confirm", word(story, question));
  const agree = () => {
    dialog.close();
    act();
  };
  const answers = [button("yes", agree, word(story, "yes")), button("no", () => dialog.close(), word(story, "no"))];
  dialog.append(element("p", {}, word(story, question)), element("div", {}, ...answers));
  dialog.showModal();
}

export class Menu {
  /** @param {Game} game @param {string} page */
  constructor(game, page) {
    this.game = game;
    this.story = game.story;
    this.dialog = openDialog("menu", word(this.story, "menu"));
    this.dialog.addEventListener("close", () => game.resumeMusic());
    this.dialog.showModal();
    this.turnTo(page);
  }

  /** The pages that make sense now. @param {Game} game */
  static pages({ story, moment }) {
    const hasGallery = story.gallery.length + story.music.length > 0;
    return [...(moment ? ["history", "save"] : []), "load", ...(hasGallery ? ["gallery"] : []), "settings"];
  }

  /** @param {string} page */
  turnTo(page) {
    const { story, game, dialog } = this;
    const tabs = Menu.pages(game).map((own) => {
      const tab = button(`to-${own}`, () => this.turnTo(own), word(story, own));
      tab.ariaCurrent = own === page ? "page" : null;
      return tab;
    });
    const leave = () => {
      dialog.close();
      game.showTitle();
    };
    /** @type {Record<string, () => Node[]>} */
    const contents = {
      history: () => this.history(),
      save: () => [element("div", { className: "cards" }, ...SLOTS.map((slot) => this.slot(slot, true)))],
      load: () => [
        element("div", { className: "cards" }, ...[AUTOMATIC_SLOT, ...SLOTS].map((slot) => this.slot(slot))),
      ],
      gallery: () => this.gallery(),
      settings: () => this.settings(),
    };
    const body = element("div", { className: `page ${page}`, tabIndex: 0 }, ...contents[page]());
    dialog.replaceChildren(
      element("nav", {}, ...tabs, game.moment && button("to-title", leave, word(story, "title"))),
      element("h2", {}, word(story, page)),
      button("close", () => dialog.close(), word(story, "return")),
      body,
    );
    tabs.find((tab) => tab.ariaCurrent)?.focus();
    if (page === "history") body.scrollTop = body.scrollHeight;
  }

  history() {
    const lines = this.game.moment ? pastOf(this.game.moment, HISTORY_LENGTH).flatMap(({ lines }) => lines) : [];
    return lines.map(({ name, color, text, isAnswer }) => {
      const speaker = element("b", {}, name);
      speaker.style.color = color ?? "";
      return element("p", { className: isAnswer ? "answer" : "" }, speaker, " ", element("span", {}, text));
    });
  }

  /** @param {string} slot @param {boolean} [saves] */
  slot(slot, saves = false) {
    const { story, game } = this;
    const save = /** @type {Save | null | undefined} */ (game.shelf.get(`save/${slot}`));
    const write = () => {
      const isKept = game.save(slot);
      this.turnTo("save");
      this.dialog.append(
        element("p", { className: "status", role: "status" }, word(story, isKept ? "saved" : "not_kept")),
      );
    };
    const act = () => {
      if (!saves) {
        this.dialog.close();
        game.load(slot);
      } else if (save === undefined) write();
      else confirmFirst(story, "sure_overwrite", write);
    };
    const card = button("card", act, element("span", { className: "thumbnail", ariaHidden: "true" }));
    card.dataset.slot = slot;
    card.disabled = !saves && save === undefined;
    let time = "";
    let excerpt = word(story, "empty");
    try {
      if (save !== undefined) {
        const { state, lines } = /** @type {Save} */ (save).past.slice(-1)[0];
        card.firstElementChild?.append(stageElement(story, state.stage));
        const format = /** @type {const} */ ({ dateStyle: "medium", timeStyle: "short" });
        time = new Date(save?.time ?? 0).toLocaleString(document.documentElement.lang, format);
        excerpt = lines.at(-1)?.text ?? "";
      }
    } catch {
      excerpt = word(story, "unreadable");
    }
    const name = slot === AUTOMATIC_SLOT ? word(story, "automatic") : slot;
    card.append(
      element("small", {}, element("b", {}, name), " ", time),
      element("span", { className: "excerpt" }, excerpt),
    );
    return card;
  }

  gallery() {
    const { story, game } = this;
    const pictures = story.gallery.map((variants) => {
      const seen = variants.map((image) => story.images[image]).filter(({ id }) => game.seen.has(id));
      const thumbnail = element("span", { className: "thumbnail", ariaHidden: "true" });
      if (seen.length > 0) thumbnail.append(pictureElement(story, seen[0], "background"));
      const card = button("card", () => this.view(seen), thumbnail, seen[0]?.title ?? word(story, "locked"));
      card.disabled = seen.length === 0;
      return card;
    });
    const tunes = story.music.map((file) => {
      const name = game.seen.has(file) ? `♪ ${file.replace(/^.*\/|\.[^.]*$/g, "")}` : word(story, "locked");
      const tune = button("tune", () => game.channels.music.play(address(story, file)), name);
      tune.disabled = !game.seen.has(file);
      return tune;
    });
    return Object.entries({ pictures, music: tunes })
      .filter(([, items]) => items.length > 0)
      .flatMap(([key, items]) => [
        element("h3", {}, word(story, key)),
        element("div", { className: "cards" }, ...items),
      ]);
  }

  /** Shows each picture in turn. @param {Picture[]} pictures */
  view([first, ...rest]) {
    if (!first) return;
    const dialog = openDialog("viewer", first.title);
    const onward = () => {
      dialog.close();
      this.view(rest);
    };
    dialog.append(button("", onward, pictureElement(this.story, first, "whole")));
    dialog.showModal();
  }

  settings() {
    const { story, game } = this;
    /** @type {[keyof Settings, string][]} */
    const sliders = [
      ["speed", "text_speed"],
      ["delay", "auto_delay"],
      ["music", "music"],
      ["sound", "sound"],
      ["voice", "voice"],
    ];
    const rows = sliders.map(([key, label]) => {
      const slider = element("input", { type: "range", name: key, min: "0", max: "1", step: "0.05" });
      slider.valueAsNumber = game.settings[key];
      slider.oninput = () => game.applySettings({ [key]: slider.valueAsNumber });
      return element("label", {}, word(story, label), slider);
    });
    const toggle = () => {
      this.dialog.close();
      const change = document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen();
      // The page around the game may forbid it.
      change.catch(() => {});
    };
    const other = word(story, document.fullscreenElement ? "window" : "fullscreen");
    const display = document.fullscreenEnabled ? [button("tune", toggle, other)] : [];
    return [...rows, ...display, element("p", { className: "keys" }, word(story, "keys"))];
  }
}
