// The tabs that change the project: its settings, and exporting it.

import { button, copyButton, h, inFolder, order, t } from "./common.js";
import { choose } from "./start.js";
import { LANGUAGES } from "./words.js";

/** @typedef {(changes: Partial<Settings>) => unknown} Change */
/** @typedef {"title" | "font" | "export_folder" | "plugins" | "flags"} TextKey */

let isAdvancedOpen = false;

/** @param {Details} details @returns {Change} */
const changer = (details) => async (changes) => {
  // Two changes in a row must not undo each other.
  const before = details.settings;
  details.settings = { ...before, ...changes };
  if (!(await order("settings", { settings: details.settings }))) details.settings = before;
};

/** @param {string} key @param {HTMLInputElement | HTMLSelectElement} control @param {Node | false} [extra] */
function field(key, control, extra) {
  control.id = `setting-${key}`;
  return h(
    "div",
    { className: "field" },
    h("label", { htmlFor: control.id }, t(key)),
    h("div", { className: "actions" }, control, extra),
  );
}

/**
 * @param {Details} details @param {TextKey} key @param {string} placeholder
 * @param {() => Promise<string[]>} [browse]
 */
function textField(details, key, placeholder, browse) {
  const change = changer(details);
  const input = h("input", { type: "text", value: details.settings[key] ?? "", placeholder, spellcheck: false });
  input.onchange = () => change({ [key]: input.value.trim() || null });
  const pickOne = async () => {
    const [path] = (await browse?.()) ?? [];
    if (path) change({ [key]: path });
  };
  return field(key, input, browse !== undefined && button(t("browse"), pickOne));
}

/** @param {Details} details @param {"language" | "resolution"} key @param {string[][]} options Values and labels. */
function selectField(details, key, options) {
  const value = details.settings[key] ?? "";
  const all = options.some(([own]) => own === value) ? options : [...options, [value, value]];
  const select = h(
    "select",
    {},
    ...all.map(([own, label]) => h("option", { value: own, selected: own === value }, label)),
  );
  select.onchange = () => changer(details)({ [key]: select.value || null });
  return field(key, select);
}

/** @param {string[]} paths @param {(paths: string[]) => unknown} save @param {boolean} isOrdered */
function pathList(paths, save, isOrdered) {
  /** @param {number} index @param {number} shift @param {string} sign @param {string} key */
  const mover = (index, shift, sign, key) => {
    const moved = () => paths.toSpliced(index, 1).toSpliced(index + shift, 0, paths[index]);
    const properties = {
      id: `${key}-${paths[index]}`,
      ariaLabel: t(key, paths[index]),
      disabled: !paths[index + shift],
    };
    return isOrdered && button(sign, () => save(moved()), properties);
  };
  const items = paths.map((path, index) =>
    h(
      "li",
      {},
      h("span", {}, path),
      mover(index, -1, "↑", "move_up"),
      mover(index, 1, "↓", "move_down"),
      button(t("remove"), () => save(paths.toSpliced(index, 1)), { ariaLabel: `${t("remove")} ${path}` }),
    ),
  );
  return h("ol", { className: "paths" }, ...items);
}

/** @param {Project} project @param {Details} details */
export function settingsView({ folder, story }, details) {
  const change = changer(details);
  const { scripts, other_scripts } = details;
  const searchPaths = details.settings.search_paths ?? [];
  /** @param {"scripts" | "search_paths"} key @param {string[]} old @param {string[]} more */
  const add = (key, old, more) => {
    const added = more.filter((path) => !old.some((own) => inFolder(folder, own) === inFolder(folder, path)));
    if (added.length > 0) change({ [key]: [...old, ...added] });
  };
  const sizes = ["1280x720", "2560x1440", "1024x768", "1080x1920"].map((size) => [size, size.replace("x", " × ")]);
  return [
    h("h2", {}, t("scripts_in_order")),
    pathList(scripts, (paths) => change({ scripts: paths }), true),
    h(
      "div",
      { className: "actions" },
      ...other_scripts.map((name) => button(`+ ${name}`, () => add("scripts", scripts, [name]))),
      button(t("add_script"), async () => add("scripts", scripts, await choose(folder, { files: "scripts" }))),
    ),
    h("h2", {}, t("search_paths")),
    h("p", { className: "hint" }, t("search_paths_hint")),
    pathList(searchPaths, (paths) => change({ search_paths: paths }), false),
    button(t("add_folder"), async () => add("search_paths", searchPaths, await choose(folder, { folder: true }))),
    h("h2", {}, t("game")),
    textField(details, "title", story?.title ?? ""),
    selectField(details, "language", [["", t("as_script")], ...LANGUAGES.map(({ code, name }) => [code, name])]),
    selectField(details, "resolution", [["", "1920 × 1080"], ...sizes]),
    textField(details, "font", t("usual_font"), () => choose(folder, { files: "fonts" })),
    h("p", { className: "hint" }, t("settings_hint")),
  ];
}

/** @param {Export} last */
function exportProgress({ target, output, steps, steps_done, log, has_succeeded }) {
  const outcome = has_succeeded === null ? "exporting" : has_succeeded ? "exported" : "export_failed";
  return h(
    "section",
    { className: `card outcome ${outcome}` },
    h("h2", { role: "status" }, t(outcome)),
    has_succeeded === null && h("progress", { max: steps + 1, value: steps_done, ariaLabel: t(outcome) }),
    has_succeeded && h("p", {}, h("code", {}, output)),
    has_succeeded && h("p", {}, t(`${target}_next`)),
    has_succeeded &&
      h(
        "div",
        { className: "actions" },
        button(t("show_folder"), () => order("reveal", { is_export: true })),
        copyButton(output, t("copy_path")),
      ),
    h("details", { open: has_succeeded !== true }, h("summary", {}, t("log")), h("pre", {}, log)),
  );
}

/** @param {Project} project @param {Details} details */
export function exportView(project, details) {
  const isBusy = project.export?.has_succeeded === null;
  const mistakes = project.story?.problems.filter((problem) => !problem.is_remark).length ?? 0;
  const targets = ["web", "renpy"].map((target) => {
    const className = target === "web" ? "primary" : "";
    const start = button(t(`export_${target}`), () => isBusy || order("export", { target }), {
      className,
      ariaDisabled: String(isBusy),
    });
    return h("section", { className: "card" }, h("h2", {}, t(target)), h("p", {}, t(`${target}_text`)), start);
  });
  const pickFolder = () => choose(project.folder, { folder: true });
  const advanced = h(
    "details",
    { id: "advanced", open: isAdvancedOpen },
    h("summary", {}, t("advanced")),
    textField(details, "export_folder", "export", pickFolder),
    textField(details, "plugins", "", pickFolder),
    textField(details, "flags", "--strict"),
    h("p", { className: "hint" }, t("plugins_hint")),
    h("h3", {}, t("command_line")),
    ...details.commands.map((command) =>
      h("div", { className: "actions command" }, h("pre", {}, command), copyButton(command)),
    ),
  );
  advanced.ontoggle = () => {
    isAdvancedOpen = advanced.open;
  };
  return [
    mistakes > 0 && h("p", { className: "alert" }, t("export_with_problems", mistakes)),
    h("div", { className: "targets" }, ...targets),
    project.export && exportProgress(project.export),
    advanced,
  ];
}
