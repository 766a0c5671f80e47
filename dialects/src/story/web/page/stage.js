// Drawing the stage, and the transitions from one to the next.

import { address, element } from "./elements.js";

const PANEL_COLORS = ["#34547a", "#683e68", "#30665c", "#805234", "#4c4a80", "#7c3a42"];
/** How many steps ahead pictures are fetched. */
const LOOKAHEAD = 40;

/** @param {number} share */
const percent = (share) => `${share * 100}%`;

/** @param {Story} story @param {Picture} picture @param {string} className */
export function pictureElement(story, picture, className) {
  if (picture.file) {
    return element("img", { className, src: address(story, picture.file), alt: picture.title, draggable: false });
  }
  const frame = element("div", { className, role: "img", ariaLabel: picture.title });
  frame.style.background = picture.fill ?? "";
  if (picture.placeholder) {
    const [text, [left, top, right, bottom]] = picture.placeholder;
    const panel = element("div", { className: "placeholder" }, text);
    panel.style.inset = [top, right, bottom, left].map(percent).join(" ");
    panel.style.background = PANEL_COLORS[[...text].reduce((sum, c) => sum + c.charCodeAt(0), 0) % PANEL_COLORS.length];
    frame.append(panel);
  }
  return frame;
}

/** @param {Story} story @param {Place} place */
const placed = (story, [x, y, width, height]) => ({
  left: percent(x / story.width),
  top: percent(y / story.height),
  width: percent(width / story.width),
  height: percent(height / story.height),
});

/** A stage at any size. Pictures that the story no longer has are left out. @param {Story} story @param {Stage} stage */
export function stageElement(story, stage) {
  const layer = element("div", { className: "layer" });
  /** @param {string | null} id @param {string} className */
  const add = (id, className) => {
    const picture = story.images.find((own) => own.id === id);
    return picture && layer.appendChild(pictureElement(story, picture, className));
  };
  add(stage.background, "background");
  for (const { id, tag, place } of stage.sprites) {
    const sprite = add(id, "sprite");
    if (!sprite) continue;
    sprite.dataset.tag = tag;
    Object.assign(sprite.style, placed(story, place));
  }
  return layer;
}

/** How the new stage comes in over the old. @type {Record<string, Keyframe[]>} */
const ENTRANCES = {
  dissolve: [{ opacity: 0 }, { opacity: 1 }],
  wipeleft: [{ clipPath: "inset(0 0 0 100%)" }, { clipPath: "inset(0)" }],
  wiperight: [{ clipPath: "inset(0 100% 0 0)" }, { clipPath: "inset(0)" }],
  shake: [0, 1, -1, 1, -1, 0.6, -0.6, 0].map((shift) => ({ translate: `${shift}%` })),
  fade: [0, 0, 1, 1].map((opacity, index) => ({ opacity, offset: [0, 0.5, 0.5, 1][index] })),
};

export class Screen {
  root = element("div", { id: "stage" });
  /** @type {Stage | undefined} */
  #shown;
  /** Holding these keeps them decoded. @type {HTMLElement[]} */
  fetched = [];

  /** @param {Story} story @param {Stage} stage */
  show(story, stage) {
    if (stage !== this.#shown || this.root.childElementCount > 1) this.root.replaceChildren(stageElement(story, stage));
    this.#shown = stage;
  }

  /** Starts a transition, which `show` ends. @param {Story} story @param {Stage} stage @param {Effect} effect */
  change(story, stage, { name, seconds }) {
    const layer = this.root.appendChild(stageElement(story, stage));
    const timing = { duration: seconds * 1000, easing: "ease-in-out" };
    if (name === "move") {
      for (const sprite of /** @type {NodeListOf<HTMLElement>} */ (layer.querySelectorAll(".sprite"))) {
        const old = this.#shown?.sprites.find(({ tag }) => tag === sprite.dataset.tag);
        if (old) sprite.animate([{ ...placed(story, old.place), offset: 0 }], timing);
      }
    } else {
      layer.animate(ENTRANCES[name] ?? ENTRANCES.fade, timing);
    }
    if (name === "fade" || name === "flash") {
      const veil = this.root.appendChild(element("div", { className: `veil ${name}` }));
      veil.animate([{ opacity: 0 }, { opacity: 1 }, { opacity: 0 }], timing);
    }
  }

  /** @param {Story} story @param {number} at */
  fetchAhead(story, at) {
    const ahead = story.steps.slice(at, at + LOOKAHEAD);
    const images = ahead.map((step) => ("image" in step ? step.image : step.do === "say" ? step.portrait : null));
    const known = [...new Set(images)].filter((image) => typeof image === "number");
    this.fetched = known.map((image) => pictureElement(story, story.images[image], ""));
  }
}
