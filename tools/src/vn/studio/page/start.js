// Choosing a story: the first screen, and the dialog that looks through folders.

import { baseName, button, h, inFolder, order, t } from "./common.js";

/**
 * Lets the user choose a folder, or the scripts or the font in one. Gives nothing if they cancel.
 * @param {string} start @param {{folder?: boolean, files?: "scripts" | "fonts"}} wanted @returns {Promise<string[]>}
 */
export function choose(start, wanted) {
  const dialog = document.body.appendChild(h("dialog", { ariaLabel: t("choose") }));
  const path = h("input", { type: "text", ariaLabel: t("folder"), spellcheck: false });
  const list = h("div", { className: "listing" });
  const accept = button("", () => dialog.close("chosen"), { className: "primary" });
  let folder = start;
  const ticked = () => [...list.querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);
  const update = () => {
    accept.textContent = t(ticked().length > 0 || !wanted.folder ? "use_files" : "use_folder");
    accept.disabled = !wanted.folder && ticked().length === 0;
  };
  /** @param {string} next */
  const enter = async (next) => {
    /** @type {Listing | undefined} */
    const listing = await order("browse", { folder: next });
    if (!listing) return;
    const { parent } = listing;
    folder = path.value = listing.folder;
    const type = wanted.files === "fonts" ? "radio" : "checkbox";
    const hadFocus = list.matches(":focus-within");
    list.replaceChildren(
      ...(parent === null ? [] : [button(`↑ ${t("up")}`, () => enter(parent))]),
      ...listing.folders.map((name) => button(name, () => enter(inFolder(folder, name)), { className: "folder" })),
      ...(wanted.files ? listing[wanted.files] : []).map((name) =>
        h("label", {}, h("input", { type, name: "file", value: inFolder(folder, name), onchange: update }), name),
      ),
    );
    if (hadFocus) list.querySelector("button")?.focus();
    update();
  };
  path.onkeydown = (event) => {
    if (event.key === "Enter") enter(path.value);
  };
  dialog.append(
    h("h2", {}, t("choose")),
    path,
    list,
    h(
      "footer",
      {},
      button(t("cancel"), () => dialog.close()),
      accept,
    ),
  );
  dialog.showModal();
  update();
  enter(start);
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue ? (ticked().length > 0 ? ticked() : [path.value]) : []);
    };
  });
}

/** @param {() => string} folder */
const sampleButtons = (folder) =>
  h(
    "div",
    { className: "actions" },
    button(t("sample_word"), () => order("sample", { folder: folder(), is_word: true }), { className: "primary" }),
    button(t("sample_markdown"), () => order("sample", { folder: folder(), is_word: false })),
  );

/** @param {StudioState} state */
export function startScreen(state) {
  const folder = h("input", { type: "text", id: "new-folder", value: state.new_folder, spellcheck: false });
  const browse = async () => {
    folder.value = (await choose(state.documents, { folder: true }))[0] ?? folder.value;
  };
  const open = async () => {
    const paths = await choose(state.documents, { folder: true, files: "scripts" });
    if (paths.length > 0) order("open", { paths });
  };
  const recent = state.recent.map(({ folder, exists }) =>
    h(
      "button",
      { type: "button", className: "recent", disabled: !exists, onclick: () => order("open", { paths: [folder] }) },
      h("strong", {}, baseName(folder)),
      h("small", {}, exists ? folder : t("no_longer_there", folder)),
    ),
  );
  return h(
    "div",
    { className: "start" },
    h("header", {}, h("h1", {}, t("welcome")), h("p", {}, t("welcome_text"))),
    h(
      "section",
      { className: "card" },
      h("h2", {}, t("begin")),
      h("p", {}, t("begin_text")),
      h("label", { htmlFor: folder.id }, t("begin_folder")),
      h("div", { className: "actions" }, folder, button(t("browse"), browse)),
      sampleButtons(() => folder.value),
    ),
    h(
      "section",
      { className: "card" },
      h("h2", {}, t("open")),
      h("p", {}, t("open_text")),
      button(t("open_button"), open),
      recent.length > 0 && h("h3", {}, t("recent")),
      ...recent,
    ),
  );
}

/** For a project with no script. @param {Project} project */
export const emptyScreen = ({ folder }) =>
  h(
    "section",
    { className: "card" },
    h("h2", {}, t("empty")),
    h("p", {}, t("empty_text")),
    h("p", {}, h("code", {}, folder)),
    sampleButtons(() => folder),
  );
