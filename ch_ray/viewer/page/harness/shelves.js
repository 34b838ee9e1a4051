// A version's entries, by kind, each with how often it was used and how often it failed.

import { h, icon, iconButton, refill } from "../dom.js";
import { entryLink, harnessLink } from "../route.js";
import * as say from "../words.js";
import { add } from "./editor.js";

const KINDS = { prompt: "Prompt", skill: "Skills", subagent: "Sub-agents", memory: "Memories", module: "Modules" };
const SHOWN = 200;

export class Shelves {
  #title = h(".line");
  #list = h(".scroll");
  #filter = h("input", { type: "search", placeholder: "Filter entries", "aria-label": "Filter entries", oninput: () => this.#draw() });
  element = h("aside.shelves", h("header", this.#title, this.#filter), this.#list);

  show(desk, route) {
    Object.assign(this, { desk, route });
    const { number, latest } = desk.harness;
    refill(this.#title, [number, latest], () => [h("h2", `Version ${say.number(number)}`), h("span.grow"),
      number === latest ? h("span.faint", "the latest") : h("a", { href: harnessLink({ entry: route.entry }) }, `Latest: ${say.number(latest)}`)]);
    this.#draw();
  }

  #draw() {
    if (!this.desk) return;
    const { desk, route } = this;
    const { entries, frozen, number, latest } = desk.harness;
    const words = this.#filter.value.toLowerCase();
    const editable = !frozen && number === latest;
    refill(this.#list, [entries, route, words, editable], () => Object.entries(KINDS).map(([kind, title]) => {
      const all = entries.filter(({ key, summary }) => key[0] === kind && `${key[1]} ${summary}`.toLowerCase().includes(words))
        .sort((a, b) => b.use.uses - a.use.uses);
      return [
        h("h4", h("span.grow", title, kind !== "prompt" && h("span.count", say.number(all.length))),
          editable && (kind !== "prompt" || !entries.some(({ key }) => key[0] === kind)) &&
            iconButton("plus", `Add a ${kind}`, () => add(desk, kind))),
        all.slice(0, SHOWN).map((entry) => row(entry, route)),
        all.length > SHOWN && h("p.empty", `${say.number(all.length - SHOWN)} more: use the filter.`),
      ];
    }));
  }
}

function row({ key, summary, pinned, inherited, use }, route) {
  return h("a.row.entry", { href: entryLink(key, route.version), "aria-current": route.entry === key.join("/") && "true" },
    h(".line", h("b", key[1]), pinned && h("span.flame", { title: "Pinned" }, icon("pin")), inherited && h("span.chip", "inherited"),
      h("span.grow"),
      use.errors > 0 && h("span.bad.tally", `${say.number(use.errors)} failed`),
      key[0] !== "prompt" && h("span.faint.tally", use.uses ? say.count(use.uses, "use") : "unused")),
    h(".line.faint", h("span.grow", summary)));
}
