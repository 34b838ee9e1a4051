// The whole run on one strip, to scrub. Drawing costs the same however many steps there are.

import { fill, h, iconButton } from "../dom.js";
import { before } from "../live.js";
import * as say from "../words.js";

/** Skills write memories at nearly every step, so their edits are drawn faintly and not jumped to. */
export const EDITS = ["subagent", "agent", "start", "refiner", "checks", "person"];

const HEIGHT = 92;
const [FLAGS, PLACES, CHANGES, FAILURES, AXIS] = [8, 20, 42, 58, 86];
const NARROWEST = 20;
const NAMES = { failure: "a failure", refinement: "a refinement" };

export class Timeline {
  #canvas = h("canvas");
  #head = h(".head");
  #tip = h(".tip", { hidden: true });
  #progress = h("span.faint.progress");
  /** The steps in view when zoomed in. Step n covers n - 1 to n. */
  #window = null;
  #step = 1;

  constructor(live, go, signal) {
    this.live = live;
    const element = h(".timeline", { role: "slider", tabindex: 0, "aria-label": "Timeline", "aria-valuemin": 1 },
      this.#canvas, this.#head, this.#tip);
    this.element = element;
    const legend = [["milestone", "Milestone"], ["refiner", "Refiner"], ["agent", "Agent"], ["checks", "Checks"], ["person", "Person"], ["failure", "Failure"]];
    this.controls = h(".zoom", this.#progress,
      h(".legend", legend.map(([kind, label]) => h("span", h("i.swatch", { class: kind }), label))),
      iconButton("minus", "Zoom out", () => this.zoom(2)), iconButton("plus", "Zoom in", () => this.zoom(0.5)));
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      go(this.#flagAt(event)?.step ?? this.#stepAt(event));
    });
    element.addEventListener("pointermove", (event) => {
      if (element.hasPointerCapture(event.pointerId) && this.#stepAt(event) !== this.#step) go(this.#stepAt(event));
      this.#explain(event);
    });
    element.addEventListener("pointerleave", () => (this.#tip.hidden = true));
    element.addEventListener("wheel", (event) => {
      event.preventDefault();
      const [from, to] = this.#span;
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.#look(from + (event.deltaX * (to - from)) / this.width, to - from);
      else this.zoom(Math.exp(event.deltaY / 300), this.#stepAt(event));
    }, { passive: false });
    new ResizeObserver(() => this.draw()).observe(element);
    addEventListener("theme", () => this.draw(), { signal });
  }

  get #last() {
    return Math.max(this.live.now?.last_step ?? 1, 1);
  }

  get #span() {
    return this.#window ?? [0, this.#last];
  }

  #x(position) {
    const [from, to] = this.#span;
    return ((position - from) / (to - from)) * this.width;
  }

  #offset(event) {
    return Math.min(Math.max(event.clientX - this.element.getBoundingClientRect().left, 0), this.width);
  }

  #stepAt(event) {
    const [from, to] = this.#span;
    return Math.max(Math.ceil(from + (this.#offset(event) / this.width) * (to - from)), Math.floor(from) + 1);
  }

  #flagAt(event) {
    if (event.clientY - this.element.getBoundingClientRect().top > PLACES) return null;
    const distance = (each) => Math.abs(this.#x(each.step - 0.5) - this.#offset(event));
    return this.live.now?.status.milestones.filter((each) => distance(each) < 7).sort((a, b) => distance(a) - distance(b))[0];
  }

  zoom(factor, around = this.#step) {
    const [from, to] = this.#span;
    const size = Math.max((to - from) * factor, NARROWEST);
    this.#look(around - ((around - from) / (to - from)) * size, size);
  }

  #look(from, size) {
    const start = Math.min(Math.max(from, 0), this.#last - size);
    this.#window = size >= this.#last ? null : [start, start + size];
    this.draw();
  }

  mark(step) {
    this.#step = step;
    const [from, to] = this.#span;
    if (this.#window && (step <= from || step - 1 >= to)) this.#look(step - (to - from) / 2, to - from);
    this.#placeHead();
  }

  #placeHead() {
    this.#head.style.transform = `translateX(${this.#x(this.#step - 0.5)}px)`;
    this.#head.hidden = this.#step <= this.#span[0] || this.#step - 1 >= this.#span[1];
    this.element.setAttribute("aria-valuenow", this.#step);
    this.element.setAttribute("aria-valuemax", this.#last);
  }

  #explain(event) {
    const { places, marks, now } = this.live;
    if (!now) return;
    const step = this.#flagAt(event)?.step ?? this.#stepAt(event);
    const has = Object.keys(marks).filter((kind) => marks[kind][before(marks[kind], step)] === step);
    const where = step <= now.marked_to && places[before(places, step + 1, ([first]) => first) - 1]?.[1];
    fill(this.#tip, h("b", `Step ${say.number(step)}`), where && ` · ${where}`,
      now.status.milestones.filter((each) => each.step === step).map((each) => h(".flame", say.milestone(each.name))),
      has.map((kind) => h(".faint", NAMES[kind] ?? `an edit by ${say.author(kind)}`)));
    this.#tip.hidden = false;
    const half = this.#tip.offsetWidth / 2;
    this.#tip.style.left = `${Math.min(Math.max(this.#offset(event), half), this.width - half)}px`;
  }

  draw() {
    const { now, marks, reading } = this.live;
    this.width = this.element.clientWidth;
    if (!now || !this.width) return;
    Object.assign(this.#canvas, { width: this.width * devicePixelRatio, height: HEIGHT * devicePixelRatio });
    const pen = this.#canvas.getContext("2d");
    const style = getComputedStyle(this.element);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${style.fontFamily}`;
    pen.textBaseline = "middle";
    pen.fillStyle = colour("sunken");
    for (const [top, height] of [[PLACES, 18], [CHANGES, 13], [FAILURES, 13]]) pen.fillRect(0, top, this.width, height);
    this.#drawPlaces(pen, colour);
    this.#drawMarks(pen, marks.skill, colour("rule"), CHANGES + 9, 4);
    for (const kind of EDITS) {
      // The Refiner and the agent each have half of the lane, or in a long run one would hide the other.
      const [name, top, height] = { person: [kind, 0, 13], refiner: [kind, 0, 7], checks: [kind, 0, 7] }[kind] ?? ["agent", 7, 6];
      this.#drawMarks(pen, marks[kind], colour(name), CHANGES + top, height, kind === "person");
    }
    this.#drawMarks(pen, marks.failure, colour("bad"), FAILURES, 13);
    this.#drawFlags(pen, colour);
    this.#drawAxis(pen, colour);
    this.#placeHead();
    this.#progress.textContent = reading ? `Reading the journal: ${Math.floor((100 * now.marked_to) / this.#last)}%` : "";
  }

  /** The steps under each column of pixels, or each step where a step is wider than a pixel. */
  *#columns() {
    const [from, to] = this.#span;
    const stride = Math.max(Math.round((2 * (to - from)) / this.width), 1);
    for (let first = Math.floor(from / stride) * stride + 1; first - 1 < to; first += stride) {
      yield [first, stride, this.#x(first - 1), this.#x(first - 1 + stride) - this.#x(first - 1)];
    }
  }

  /** Where a column holds many steps, it is as dark as they are dense. */
  #drawMarks(pen, steps, colour, top, height, rare = false) {
    if (!steps?.length) return;
    const columns = [...this.#columns()].map(([first, stride, x, width]) =>
      [before(steps, first + stride) - before(steps, first), x, width]);
    const densest = Math.max(...columns.map(([count]) => count));
    pen.fillStyle = colour;
    for (const [count, x, width] of columns.filter(([count]) => count)) {
      const drawn = Math.min(Math.max(width - (width > 4 ? 1.5 : 0), 2), 7);
      pen.globalAlpha = rare ? 1 : 0.25 + (0.75 * count) / densest;
      pen.fillRect(x + (width - drawn) / 2, top, drawn, height);
    }
    pen.globalAlpha = 1;
  }

  #drawPlaces(pen, colour) {
    const { places, now } = this.live;
    const stays = [];
    for (const [first, , x, width] of this.#columns()) {
      const name = first <= now.marked_to && places[before(places, first + 1, ([step]) => step) - 1]?.[1];
      if (name && stays.at(-1)?.name === name) stays.at(-1).end = x + width;
      else if (name) stays.push({ name, x: Math.max(x, 0), end: x + width });
    }
    for (const { name, x, end } of stays) {
      const hue = [...name].reduce((sum, letter) => (sum * 131 + letter.codePointAt(0)) % 360, 7);
      pen.fillStyle = `oklch(${colour("place")} ${hue})`;
      pen.fillRect(x, PLACES, end - x - (end - x > 5 ? 1 : -0.5), 18);
      pen.fillStyle = colour("ink");
      if (pen.measureText(name).width < end - x - 8) pen.fillText(name, x + 4, PLACES + 9.5);
    }
  }

  #drawFlags(pen, colour) {
    const flags = this.live.now.status.milestones.map((each) => [this.#x(each.step - 0.5), say.milestone(each.name)]);
    flags.forEach(([x, name], index) => {
      pen.fillStyle = colour("flame");
      pen.fill(new Path2D(`M${x} ${FLAGS - 5}l5 5-5 5-5-5z`));
      pen.fillRect(x - 0.5, FLAGS, 1, PLACES - FLAGS);
      pen.fillStyle = colour("faint");
      if (pen.measureText(name).width < (flags[index + 1]?.[0] ?? this.width) - x - 16) pen.fillText(name, x + 8, FLAGS + 0.5);
    });
  }

  #drawAxis(pen, colour) {
    const [from, to] = this.#span;
    const least = Math.max(((to - from) * 80) / this.width, 1);
    const gap = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(least))).find((each) => each >= least);
    pen.fillStyle = colour("faint");
    pen.textAlign = "center";
    for (let step = Math.ceil((from + 1) / gap) * gap; step <= to; step += gap) {
      const [x, half] = [this.#x(step - 0.5), pen.measureText(say.number(step)).width / 2];
      pen.fillRect(Math.round(x), FAILURES + 14, 1, 4);
      pen.fillText(say.number(step), Math.min(Math.max(x, half), this.width - half), AXIS - 2);
    }
  }
}
