// What the page does when it is pointed at, clicked and typed in.

/** How many uses the panel lists. */
const MOST_USES = 2000;

/** @type {Listing} */
let listing;
/** The definitions whose names are lit: the one pointed at, or else the one last clicked. */
let [hovered, pinned] = [null, null];
/** The rows that hold the text searched for, and which of them is current. */
let [matches, match] = [[], -1];
/** @type {?Graph} */
let shownGraph = null;
let zoom = 1;

/** @param {"graph"|"uses"|"assets"} name */
function showTab(name) {
  for (const tab of ["graph", "uses", "assets"]) {
    byId(`${tab}-panel`).hidden = tab !== name;
    byId(`${tab}-tab`).ariaCurrent = String(tab === name);
  }
}

/** @param {number} index */
function showStage(index) {
  const [stage, title] = [data.stages[index], shownGraph?.title];
  listing = new Listing(stage);
  listing.onlyChanges = index > 0 && byId("only-changes").checked;
  [hovered, pinned, shownGraph] = [null, null, null];
  [...byId("stages").children].forEach((button, own) => (button.ariaCurrent = String(own === index)));
  byId("changes-option").hidden = byId("next-change").hidden = index === 0;
  byId("uses-panel").replaceChildren(element("p", "hint", "Click a name to list its uses."));
  byId("graph-tools").hidden = stage.graphs.length === 0;
  byId("graph").replaceChildren(element("p", "hint", "No region here has more than one block."));
  byId("graph-choice").replaceChildren();
  for (const graph of stage.graphs) byId("graph-choice").append(new Option(`${graph.title} (${counted(graph.blocks.length, "block")})`));
  showGraph(Math.max(0, stage.graphs.findIndex((graph) => graph.title === title)));
  byId("listing").scrollTop = 0;
  listing.update();
  search();
  showStatus();
}

/** @param {number} index */
function showGraph(index) {
  const graph = listing.stage.graphs[index];
  if (!graph || graph === shownGraph) return;
  shownGraph = graph;
  byId("graph-choice").selectedIndex = index;
  const picture = drawGraph(graph);
  byId("graph").replaceChildren(picture);
  setZoom(Math.max(0.6, Math.min(1, (byId("side").clientWidth - 20) / picture.viewBox.baseVal.width)));
  picture.querySelector(".block").scrollIntoView({ block: "center", inline: "center" });
}

/** @param {number} factor */
function setZoom(factor) {
  const picture = byId("graph").firstChild;
  zoom = factor;
  picture.setAttribute("width", picture.viewBox.baseVal.width * zoom);
  picture.setAttribute("height", picture.viewBox.baseVal.height * zoom);
}

/** Shows the innermost graph that holds a line, with that line's block marked. @param {number} line */
function follow(line) {
  const index = listing.stage.graphs.findLastIndex(({ lines }) => lines[0] <= line && line <= lines[1]);
  byId("graph").querySelector(".current")?.classList.remove("current");
  if (index < 0) return;
  showGraph(index);
  const block = byId("graph").querySelectorAll(".block")[Math.max(0, shownGraph.blocks.findLastIndex(([first]) => first <= line))];
  block.classList.add("current");
  block.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @param {number} row */
function goTo(row) {
  listing.reveal(row);
  follow(listing.lineOf(row));
}

/** @param {number} line */
const lineText = (line) => plainText(listing.stage.lines[line]).trim().slice(0, 300);

/** The definition may be far out of sight, so the foot of the page quotes it. */
function showStatus() {
  const { ops, lines, changes } = listing.stage;
  const isIdle = listing.onlyChanges && changes.added.length + changes.removed.length === 0;
  const line = hovered === null ? null : listing.lineOfLink(hovered);
  byId("status").textContent =
    line === null
      ? `${counted(ops, "op")} in ${counted(lines.length, "line")}${isIdle ? "; this pass changed nothing" : ""}`
      : `${counted(listing.usesOf(hovered).length, "use")}; line ${line + 1}: ${lineText(line)}`;
}

function light() {
  for (const span of byId("rows").querySelectorAll("[data-link]")) {
    const link = Number(span.dataset.link);
    span.classList.toggle("lit", listing.definitionOf(link) === (hovered ?? pinned));
    span.classList.toggle("definition", listing.definitionOf(link) === link);
  }
}

/** @param {number} definition */
function listUses(definition) {
  const entry = (line) => Object.assign(element("button", "use", element("small", "", `${line + 1} `), lineText(line)), { onclick: () => goTo(line) });
  const uses = listing.usesOf(definition);
  const lines = [...new Set(uses.map((link) => listing.lineOfLink(link)))];
  const heading = counted(uses.length, "use") + (lines.length > MOST_USES ? `; the first ${counted(MOST_USES, "line")}` : "");
  const own = entry(listing.lineOfLink(definition));
  byId("uses-panel").replaceChildren(element("p", "hint", "Definition"), own, element("p", "hint", heading), ...lines.slice(0, MOST_USES).map(entry));
}

/** What is searched for, as plain text in any case. @param {string} flags */
const pattern = (flags) => new RegExp(byId("search").value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);

function search() {
  const wanted = pattern("i");
  [matches, match] = [byId("search").value ? listing.listRows(true).filter((row) => wanted.test(plainText(listing.idOf(row)))) : [], -1];
  byId("matches").value = byId("search").value ? counted(matches.length, "line") : "";
  markMatches();
}

/** @param {1|-1} step */
function nextMatch(step) {
  if (matches.length === 0) return;
  match = (Math.max(match, step > 0 ? -1 : 0) + step + matches.length) % matches.length;
  byId("matches").value = `${match + 1} of ${counted(matches.length, "line")}`;
  goTo(matches[match]);
}

/** A match may run over several spans, so it is marked as a range. */
function markMatches() {
  if (!CSS.highlights) return;
  const marks = new Highlight();
  for (const code of byId("search").value ? byId("rows").querySelectorAll(".code") : []) {
    const point = (offset) => {
      let span = code.firstChild;
      for (; offset > span.textContent.length; span = span.nextSibling) offset -= span.textContent.length;
      return [span.firstChild, offset];
    };
    for (const found of [...code.textContent.matchAll(pattern("gi"))].slice(0, 100)) {
      const range = new Range();
      range.setStart(...point(found.index));
      range.setEnd(...point(found.index + found[0].length));
      marks.add(range);
    }
  }
  CSS.highlights.set("match", marks);
}

function nextChange() {
  const rows = listing.listRows(true);
  const from = rows.indexOf(listing.current);
  const isStart = (row, index) => listing.isChanged(row) && (index === 0 || !listing.isChanged(rows[index - 1]));
  const row = rows.find((row, index) => index > from && isStart(row, index)) ?? rows.find(isStart);
  if (row !== undefined) goTo(row);
}

/** @param {MouseEvent} event */
function clickRow({ target }) {
  const row = Number(target.closest(".row")?.dataset.row);
  // Drawing again would drop a selection.
  if (Number.isNaN(row) || !getSelection().isCollapsed) return;
  if (target.matches(".fold.able, .folded")) {
    if (!listing.folded.delete(row)) listing.folded.add(row);
    listing.update();
  } else if (target.dataset.asset) {
    showTab("assets");
    byId("assets-panel").children[target.dataset.asset].scrollIntoView();
  } else if (target.dataset.link) {
    pinned = listing.definitionOf(Number(target.dataset.link));
    listUses(pinned);
    if (!target.matches(".b")) showTab("uses");
    goTo(listing.lineOfLink(pinned));
  } else {
    listing.current = row;
    byId("rows").querySelector(".current")?.classList.remove("current");
    target.closest(".row").classList.add("current");
    follow(listing.lineOf(row));
  }
}

function listStages() {
  data.stages.forEach(({ name, ops, changes: { added, removed } }, index) => {
    const change = added.length + removed.length > 0 ? [element("ins", "", `+${added.length}`), element("del", "", `−${removed.length}`)] : [];
    const summary = element("small", "", ...change, index > 0 && change.length === 0 ? "no change" : counted(ops, "op"));
    byId("stages").append(Object.assign(element("button", "", name, summary), { onclick: () => showStage(index) }));
  });
  byId("stages").hidden = data.stages.length === 1;
}

function listAssets() {
  for (const { name, remark, url } of data.assets) {
    const isPicture = url?.startsWith("data:image/");
    const media = Object.assign(element(isPicture ? "img" : "audio", ""), isPicture ? { alt: name } : { controls: true, preload: "none" });
    const caption = element("figcaption", "", name, " ", element("small", "", remark));
    byId("assets-panel").append(element("figure", "", ...(url ? [Object.assign(media, { src: url })] : []), caption));
  }
  byId("assets-tab").hidden = data.assets.length === 0;
}

byId("listing").onscroll = window.onresize = () => listing.draw();
byId("listing").addEventListener("drawn", () => (light(), markMatches()));
byId("rows").onclick = clickRow;
byId("rows").onmouseover = byId("rows").onmouseleave = ({ target }) => {
  hovered = target.dataset.link ? listing.definitionOf(Number(target.dataset.link)) : null;
  light();
  showStatus();
};
byId("search").oninput = () => (search(), nextMatch(1));
byId("search").onkeydown = ({ key, shiftKey, isComposing }) => void (key === "Enter" && !isComposing && nextMatch(shiftKey ? -1 : 1));
byId("next-match").onclick = () => nextMatch(1);
byId("previous-match").onclick = () => nextMatch(-1);
byId("next-change").onclick = nextChange;
byId("only-changes").onchange = ({ target }) => {
  listing.onlyChanges = target.checked;
  listing.revealed.clear();
  listing.update();
  showStatus();
};
byId("fold-all").onclick = () => {
  // The outermost region stays open, or there would be nothing left to see.
  listing.folded = new Set(listing.stage.folds.slice(listing.stage.folds.length > 1 ? 1 : 0).map(([start]) => start));
  listing.update();
};
byId("unfold-all").onclick = () => (listing.folded.clear(), listing.update());
byId("graph-choice").onchange = ({ target }) => goTo(listing.stage.graphs[target.selectedIndex].lines[0]);
byId("graph").onclick = ({ target }) => void (target.closest(".block") && goTo(Number(target.closest(".block").dataset.line)));
byId("zoom-in").onclick = () => setZoom(zoom * 1.3);
byId("zoom-out").onclick = () => setZoom(zoom / 1.3);
for (const tab of ["graph", "uses", "assets"]) byId(`${tab}-tab`).onclick = () => showTab(tab);
// The browser's own search would see only the lines in sight.
document.onkeydown = (event) => {
  const isFind = (event.ctrlKey || event.metaKey) && event.key === "f";
  if (!isFind && (event.key !== "/" || event.target === byId("search"))) return;
  event.preventDefault();
  byId("search").select();
  byId("search").focus();
};

document.title = byId("title").textContent = data.title;
listStages();
listAssets();
showTab(data.assets.length > 0 && data.stages[0].graphs.length === 0 ? "assets" : "graph");
showStage(0);
byId("listing").focus();
