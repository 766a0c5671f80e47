// The studio's page. It follows the studio's state, and draws again what has changed.

import { baseName, button, h, order, part, redraw, setLanguage, t } from "./common.js";
import { helpView } from "./help.js";
import { Player } from "./player.js";
import { exportView, settingsView } from "./settings.js";
import { emptyScreen, startScreen } from "./start.js";
import { castView, filesView, mapView, problemCard, ScriptView } from "./views.js";
import { LANGUAGES } from "./words.js";

const TABS = ["script", "problems", "map", "cast", "files", "help", "settings", "export"];
const RETRY_DELAY = 2000;

/** All that is shown of one project. */
class Workspace {
  player = new Player(() => this.#turnTo("help"));
  #script = new ScriptView((step) => this.player.play(step));
  #screen = h("div", { id: "screen" });
  #standIn = h("div");
  #controls = h("div", { className: "actions controls" });
  #tabs = h("div", { id: "tabs", role: "tablist" });
  #panel = h("div", { id: "panel", role: "tabpanel" });
  #tab = "script";
  root = h(
    "div",
    { className: "workspace" },
    this.player.outline,
    h("div", { id: "centre" }, this.#standIn, this.#screen),
    h("section", { id: "side" }, this.#tabs, this.#panel),
  );

  /** @param {Project} project */
  constructor(project) {
    this.project = project;
    this.#screen.append(this.player.frame, this.#controls, this.player.variables);
    this.player.onMove = () => {
      this.#script.follow(this.player.at);
      this.#drawControls();
    };
    this.#tabs.onkeydown = (event) => {
      const shift = { ArrowRight: 1, ArrowLeft: TABS.length - 1 }[event.key];
      if (!shift) return;
      this.#turnTo(TABS[(TABS.indexOf(this.#tab) + shift) % TABS.length]);
      part(`tab-${this.#tab}`).focus();
    };
  }

  /** @param {Project} project @param {string} game */
  update(project, game) {
    this.project = project;
    const { story, status, obstacles } = project;
    this.player.update(project, game);
    this.#screen.hidden = !story;
    this.#drawControls();
    redraw(this.#standIn, [Boolean(story), status, obstacles], () => {
      if (status === "empty") return [emptyScreen(project)];
      return story || status !== "waiting"
        ? []
        : [h("h2", {}, t("unbuilt")), ...obstacles.map((own) => problemCard(own))];
    });
    this.#draw();
  }

  #drawControls() {
    const hint = this.player.isOver ? "ending_hint" : "game_hint";
    redraw(this.#controls, hint, () => [
      button(t("restart"), () => this.player.play()),
      h("span", { className: "hint" }, t(hint)),
    ]);
  }

  /** @param {string} tab */
  #turnTo(tab) {
    this.#tab = tab;
    this.#panel.scrollTop = 0;
    return this.#draw();
  }

  async #draw() {
    const { project } = this;
    const { story, details, builds } = project;
    const tab = this.#tab;
    const mistakes = story?.problems.filter((problem) => !problem.is_remark) ?? [];
    redraw(this.#tabs, [tab, mistakes.length], () =>
      TABS.map((own) => {
        const properties = {
          id: `tab-${own}`,
          role: "tab",
          ariaSelected: String(own === tab),
          tabIndex: own === tab ? 0 : -1,
        };
        const handle = button(t(`tab_${own}`), () => this.#turnTo(own), properties);
        if (own === "problems" && mistakes.length > 0) handle.append(h("b", {}, String(mistakes.length)));
        return handle;
      }),
    );
    this.#panel.setAttribute("aria-labelledby", `tab-${tab}`);
    this.#panel.className = tab;
    /** @param {unknown} data @param {Parameters<typeof redraw>[2]} fill */
    const show = (data, fill) => redraw(this.#panel, [tab, data], fill);
    const play = (/** @type {number} */ step) => this.player.play(step);
    if (tab === "help") return show(null, helpView);
    if (tab === "settings" && details) return show([details, story?.title], () => settingsView(project, details));
    if (tab === "export" && details)
      return show([details, project.export, mistakes.length], () => exportView(project, details));
    if (!story || tab === "settings" || tab === "export")
      return show(null, () => [h("p", { className: "hint" }, t(`status_${project.status}`))]);
    if (tab === "problems") {
      const reveal = async (/** @type {number} */ row) => {
        await this.#turnTo("script");
        this.#script.reveal(row);
      };
      const cards = (/** @type {Problem[]} */ problems) =>
        problems.map((own) => problemCard(own, story, { play, reveal }));
      const remarks = story.problems.filter((problem) => problem.is_remark);
      return show(story.problems, () => [
        mistakes.length === 0 && h("p", { className: "alert good" }, t("no_problems")),
        ...cards(mistakes),
        remarks.length > 0 && h("h2", {}, t("remarks")),
        ...cards(remarks),
      ]);
    }

    // The other tabs can be large, so each is fetched only while it is shown, and after the game.
    await this.player.reloaded;
    const view = await fetch(`view/${tab}`).then(
      (response) => response.json(),
      () => undefined,
    );
    if (!view || this.#tab !== tab || this.project.builds !== builds) return;
    show(builds, () => {
      if (tab === "map") return mapView(view, play);
      if (tab !== "script") return tab === "cast" ? castView(view) : filesView(view, story);
      this.#script.show(view, story);
      return [this.#script.root];
    });
    if (tab === "script") this.#script.follow(this.player.at);
  }
}

/** @type {Workspace | undefined} */
let workspace;
const notices = part("alerts").appendChild(h("div"));

/** @param {StudioState} state */
function drawTop({ project, language }) {
  const title = project && (project.story?.title ?? baseName(project.folder));
  document.title = title ? `${title} – ${t("studio")}` : t("studio");
  redraw(part("top"), [title, project?.status, project?.builds], () => {
    const options = LANGUAGES.map(({ code, name }) => h("option", { value: code, selected: code === language }, name));
    const select = h("select", { id: "page-language", ariaLabel: t("page_language") }, ...options);
    select.onchange = () => order("language", { language: select.value });
    const time = new Date().toLocaleTimeString(document.documentElement.lang);
    return [
      h("span", { className: "brand" }, t("studio")),
      title && h("h1", {}, title),
      project &&
        h("span", { className: `status ${project.status}`, role: "status" }, t(`status_${project.status}`, time)),
      h("span", { className: "gap" }),
      project && button(t("stories"), () => order("close"), { id: "close" }),
      select,
      button(t("quit"), () => order("quit"), { id: "quit" }),
    ];
  });
}

/** @param {Project} project */
function noticesOf({ status, story, obstacles, folder, details }) {
  const wishes = (details?.wishes ?? []).map((wish) =>
    h(
      "p",
      { className: "alert wish" },
      h("span", {}, t(`wish_${wish.key}`), " ", h("code", {}, wish.value), " ", t("wish_hint")),
      button(t("allow"), () => order("agree", { wish })),
    ),
  );
  const reasons = obstacles.map(({ text }) => text).join(" ");
  return [
    status === "gone" && h("p", { className: "alert error" }, t("gone", folder)),
    status === "waiting" &&
      story &&
      h("p", { className: "alert" }, h("span", {}, t("waiting"), " ", h("small", {}, reasons))),
    ...wishes,
  ];
}

/** @param {StudioState} state */
function draw(state) {
  const { project } = state;
  setLanguage(state.language);
  drawTop(state);
  redraw(notices, project && [project.status, project.obstacles, project.details?.wishes], () =>
    project ? noticesOf(project) : [],
  );
  if (!project) {
    workspace = undefined;
    return redraw(part("main"), [state.recent, state.new_folder], () => [startScreen(state)]);
  }
  if (workspace?.project.number !== project.number) {
    workspace = new Workspace(project);
    const { root } = workspace;
    // Put in only once, as a frame that is moved starts again.
    redraw(part("main"), project.number, () => [root]);
  }
  workspace.update(project, state.game);
}

async function follow() {
  for (let query = ""; ; ) {
    /** @type {StudioState | undefined} */
    const state = await fetch(`api/state${query}`)
      .then((response) => response.json())
      .catch(() => undefined);
    if (state?.is_ending)
      return document.body.replaceChildren(h("p", { className: "ended", role: "status" }, t("ended")));
    if (state) {
      draw(state);
    } else {
      redraw(notices, "stopped", () => [h("p", { className: "alert error" }, t("stopped"))]);
      await new Promise((resolve) => setTimeout(resolve, RETRY_DELAY));
    }
    query = state ? `?after=${state.version}` : "";
  }
}

window.addEventListener("message", (event) => workspace?.player.hear(event));
follow();
