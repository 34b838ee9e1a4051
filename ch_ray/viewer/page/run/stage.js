// What the player saw: the screen, the path walked, and the text map.

import { choices, h, png, refill } from "../dom.js";
import * as say from "../words.js";
import { textMap } from "./observation.js";
import { drawTrail } from "./trail.js";

/** A screen is kept as each step begins, so none shows how an episode or the run ended. */
function caveat({ after, events }) {
  const stepped = events.findLast((each) => each.kind === "stepped");
  if (!after) return stepped && "as the step began";
  return stepped?.standing?.episodes?.length > 0 && "the next episode";
}

export class Stage {
  #frame = h("img.frame", { alt: "The game's screen" });
  #where = h("span.grow");
  #moments = h("div");
  #canvas = h("canvas", { role: "img", "aria-label": "The path walked" });
  #maps = h(".maps");
  #text = h("pre.text-map", { tabindex: 0 });
  /** "before" or "after", once the person has chosen. */
  #chosen = null;
  #trails = { step: 0, all: [], index: 0 };

  constructor(signal) {
    this.screen = h(".screen", { hidden: true }, this.#frame);
    this.path = h("section.path", { hidden: true }, h("header", h("h3", "Path"), this.#maps), this.#canvas);
    this.seen = h("section.seen", { hidden: true }, h("header", h("h3", "Text map")), this.#text);
    this.element = h(".stage",
      h("section.sight", h("header", this.#where, this.#moments), this.screen),
      h(".ground", this.path, this.seen));
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    addEventListener("theme", () => this.#draw(), { signal });
  }

  get #moment() {
    return this.#chosen ?? (this.live ? "after" : "before");
  }

  /** A live run is shown as it is now, which is after its latest step. */
  show(view, live) {
    Object.assign(this, { view, live });
    const after = this.#moment === "after";
    const seen = (after && view.after) || view.before;
    // A sub-agent may play for many turns within one step.
    const errand = after && !view.after && view.events.findLast((each) => each.message?.image)?.message.image;
    const frame = errand || seen.frame;
    this.screen.hidden = !frame;
    if (frame) this.#frame.src = png(frame);
    this.#where.textContent = [say.place(seen.place), after && caveat(view)].filter(Boolean).join(" · ");
    const map = textMap(seen.text);
    // Once a game has shown a map its place is kept, so that the page does not jump at each fight.
    this.seen.hidden &&= !map;
    refill(this.#text, map, () => map || h("span.faint", "None on this screen"));
    this.element.hidden = !frame && this.seen.hidden;
    refill(this.#moments, this.#moment, () => choices({ before: "Before", after: "After" }, this.#moment, (moment) => {
      this.#chosen = moment;
      this.show(this.view, this.live);
    }));
    this.path.classList.toggle("stale", this.#trails.step !== view.before.step);
  }

  flip() {
    this.#chosen = this.#moment === "after" ? "before" : "after";
    if (this.view) this.show(this.view, this.live);
  }

  showTrails(step, all) {
    // The map that is on the screen.
    const last = all.findIndex((trail) => trail.location === this.view?.after?.place[0]);
    this.#trails = { step, all, index: this.#moment === "after" ? Math.max(last, 0) : 0 };
    this.path.hidden = !all.length;
    this.path.classList.toggle("stale", step !== this.view?.before.step);
    this.#draw();
  }

  #draw() {
    const { all, index } = this.#trails;
    if (!all.length) return;
    const names = all.map((trail) => trail.location);
    refill(this.#maps, [names, index], () => choices({ ...names }, String(index), (chosen) => {
      this.#trails.index = Number(chosen);
      this.#draw();
    }));
    drawTrail(this.#canvas, all[index]);
  }
}
