// The versions, the latest first.

import { empty, h, refill } from "../dom.js";
import { harnessLink, whole } from "../route.js";
import * as say from "../words.js";
import { sign } from "./changes.js";

const GROUPS = { Refiner: ["refiner"], Agent: ["agent", "subagent"], Checks: ["checks"], Person: ["person"], Skills: ["skill"] };
const PAGE = 100;

export const authorChip = (author) => h("span.author", h("i.swatch", { class: author }), author === "subagent" ? "sub-agent" : author);

export class History {
  /** A skill that keeps notes makes a version at every step, which would bury the rest. */
  #on = new Set(["Refiner", "Agent", "Checks", "Person"]);
  #rows = [];
  #more = false;
  #toggles = h(".choices");
  #list = h(".scroll");

  constructor(live) {
    this.live = live;
    const field = h("input", { "aria-label": "Go to a version", placeholder: "Go to…", inputmode: "numeric", onkeydown: ({ key }) => {
      const version = whole(field.value.replace(/^v|,/g, ""));
      if (key === "Enter" && version !== undefined) location.assign(harnessLink({ version }));
    } });
    this.element = h("aside.history", h("header", h(".line", h("h2.grow", "History"), field), this.#toggles), this.#list);
  }

  get first() {
    return this.#rows[0]?.number;
  }

  #page(before) {
    return this.live.get("log", { author: ["start", ...[...this.#on].flatMap((name) => GROUPS[name])], before });
  }

  async show({ latest }, chosen) {
    this.chosen = chosen;
    if (latest !== this.latest) await this.#reload(this.#rows);
    this.latest = latest;
    this.#draw();
  }

  /** Keeps the older rows that have been asked for, if the new ones reach them. */
  async #reload(known) {
    const rows = await this.#page();
    const joint = known.findIndex((row) => row.number === rows.at(-1)?.number);
    this.#rows = joint < 0 ? rows : rows.concat(known.slice(joint + 1));
    if (joint < 0) this.#more = rows.length === PAGE;
  }

  #draw() {
    const toggle = async (name) => {
      if (!this.#on.delete(name)) this.#on.add(name);
      await this.#reload([]);
      this.#draw();
    };
    const older = async () => {
      const rows = await this.#page(this.#rows.at(-1).number);
      [this.#rows, this.#more] = [this.#rows.concat(rows), rows.length === PAGE];
      this.#draw();
    };
    refill(this.#toggles, [...this.#on], () => Object.keys(GROUPS).map((name) =>
      h("button", { "aria-pressed": String(this.#on.has(name)), onclick: () => toggle(name) }, name)));
    refill(this.#list, [this.#rows, this.chosen], () => [
      this.#rows.map(({ number, step, author, shared, changes, count }) =>
        h("a.row.entry", { href: harnessLink({ version: number }), "aria-current": number === this.chosen && "true" },
          h(".line", h("b", `v${number}`), authorChip(author), h("span.faint.grow", shared && "of another run"), h("span.faint.tally", `step ${say.number(step)}`)),
          h(".edited", changes.map(([mark, key]) => h("span", sign(mark), key[1])), count > changes.length && `${count - changes.length} more`))),
      !this.#rows.length && empty("None by these authors."),
      this.#more && h("p.empty", h("button", { onclick: older }, "Older")),
    ]);
  }
}
