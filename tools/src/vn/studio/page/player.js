// The game in its frame, with the outline and the variables that steer it.

import { baseName, button, copyButton, h, inFolder, order, redraw, t } from "./common.js";

/** How long the rest of the page gives way to a game that is loading, in milliseconds. */
const LONGEST_RELOAD = 1500;

export class Player {
  /** The step that the game waits at. */
  at = -1;
  /** Whether that is an ending. */
  isOver = false;
  /** Called when that changes. */
  onMove = () => {};
  outline = h("nav", { id: "outline" });
  variables = h("section", { id: "variables" });
  /** With no origin of its own, the game can neither read this page nor ask the studio for anything. */
  frame = h("iframe", { id: "game", allow: "autoplay; fullscreen" });
  /** The build that the frame has been given, once it has loaded. */
  #build = 0;
  #wanted = 0;
  #isReady = false;
  /** Settles when the game shows the last build. @type {Promise<void>} */
  reloaded = Promise.resolve();
  #onReloaded = () => {};
  #showHelp;

  /** @param {() => void} showHelp */
  constructor(showHelp) {
    this.#showHelp = showHelp;
    this.frame.setAttribute("sandbox", "allow-scripts");
  }

  /** @param {MessageEvent} event */
  hear({ source, data }) {
    if (source !== this.frame.contentWindow) return;
    this.#isReady = true;
    this.#onReloaded();
    this.#catchUp();
    this.at = Number(data.at);
    this.isOver = data.isOver === true;
    this.frame.style.aspectRatio = String(Math.max(1.05, Number(data.aspect)));
    redraw(this.variables, data.variables, () => this.#variableTable(data.variables));
    this.#markChapter();
    this.onMove();
  }

  /** @param {object} message */
  #tell(message) {
    this.frame.contentWindow?.postMessage(message, "*");
  }

  #catchUp() {
    if (!this.#isReady || this.#build === this.#wanted) return;
    this.#build = this.#wanted;
    this.#tell({ order: "reload", version: this.#build });
    this.reloaded = new Promise((resolve) => {
      this.#onReloaded = resolve;
      setTimeout(resolve, LONGEST_RELOAD);
    });
  }

  /** From the start, unless given a step. @param {number} [step] */
  play(step) {
    this.#tell({ order: "play", step });
  }

  /** @param {Project} project @param {string} address */
  update({ story, builds, folder, details }, address) {
    this.frame.title = t("game");
    this.outline.ariaLabel = t("outline");
    this.#wanted = builds;
    if (story && !this.frame.src) {
      this.#build = builds;
      this.frame.src = address;
    }
    this.#catchUp();
    const scripts = details?.scripts ?? story?.scripts ?? [];
    redraw(this.outline, [scripts, story?.outline], () => [
      h("h2", {}, t("scripts")),
      ...scripts.map((script) =>
        h(
          "div",
          { className: "script" },
          h("strong", {}, baseName(script)),
          h("code", {}, inFolder(folder, script)),
          h(
            "div",
            { className: "actions" },
            button(t("edit"), () => order("edit", { script })),
            copyButton(inFolder(folder, script), t("copy_path")),
          ),
        ),
      ),
      scripts.length > 0 && h("p", { className: "hint" }, t("edit_hint")),
      scripts.length > 0 && button(t("to_help"), this.#showHelp, { id: "to-help" }),
      story && h("h2", {}, t("outline")),
      ...(story?.outline ?? []).map(({ title, is_chapter, step }) => {
        const className = is_chapter ? "waypoint chapter" : "waypoint menu";
        return button(title, () => this.play(step), { className, title: t("play_from_here"), value: String(step) });
      }),
    ]);
    this.#markChapter();
  }

  #markChapter() {
    const chapters = [.../** @type {NodeListOf<HTMLButtonElement>} */ (this.outline.querySelectorAll(".chapter"))];
    const current = chapters.findLast((chapter) => Number(chapter.value) <= this.at);
    for (const chapter of chapters) chapter.ariaCurrent = chapter === current ? "location" : null;
  }

  /** @param {Variable[]} variables */
  #variableTable(variables) {
    const fields = variables.map(({ name, kind, value }) => {
      const field =
        kind === "truth"
          ? h("input", { type: "checkbox", checked: value === "true" })
          : h("input", { type: "text", value });
      field.onchange = () => {
        this.#tell({ order: "set", name, value: kind === "truth" ? String(field.checked) : field.value });
        // The game says what came of it.
        if (kind !== "truth") field.value = value;
      };
      return h("label", {}, h("span", {}, String(name)), field);
    });
    return [
      h("h2", {}, t("variables")),
      fields.length > 0 ? h("div", {}, ...fields) : h("p", { className: "hint" }, t("no_variables")),
    ];
  }
}
