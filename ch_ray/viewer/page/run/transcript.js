// All that happened in a step: the player's turn, and then what came between it and the next.

import { fill, h, icon, iconButton, toast } from "../dom.js";
import { evidence } from "../harness/changes.js";
import { harnessLink, here, stepLink } from "../route.js";
import * as say from "../words.js";
import { withoutMap } from "./observation.js";
import { fold, Turns, versionLine } from "./turns.js";
import { long } from "./values.js";

export class Transcript {
  element = h("article.transcript");
  /** A refinement in view has yet to land. */
  refining = false;
  #shown = "";
  #rounds = new Map();

  constructor(live) {
    this.live = live;
  }

  show(view) {
    const { step } = view.before;
    const key = JSON.stringify([step, view.events.length, view.presses, view.usd, this.live.running, !view.after]);
    if (key !== this.#shown || !this.element.querySelector("h2")) {
      if (step !== this.step) [this.element.scrollTop, this.opened, this.refining] = [0, new Set(), false];
      [this.#shown, this.step] = [key, step];
      this.#rounds.clear();
      const turns = new Turns(this.live, step, view.events, this.opened);
      fill(this.element, this.#heading(view), milestones(view.events), h(".observation", long(withoutMap(view.before.text))),
        turns.turn(`step/${step}`, "Agent"), view.events.map((event) => this.#between(event)));
    }
    if (this.#rounds.size) this.#fetchRounds(step);
  }

  reveal() {
    this.element.querySelector(".refinement")?.scrollIntoView();
  }

  #heading({ before, events, presses, usd }) {
    const version = events.find((each) => each.kind === "prompted")?.harness_version;
    const adapter = events.find((each) => each.kind === "replied" && each.role === "agent")?.reply.adapter;
    const copy = async () => {
      const address = new URL(stepLink(before.step), location.href).href;
      // There is no clipboard for a page that came over plain HTTP from another machine.
      const copied = await navigator.clipboard?.writeText(address).then(() => true, () => false);
      toast(copied ? "The link to this step is copied." : address);
    };
    return h("header",
      h("h2", `Step ${say.number(before.step)}`), iconButton("link", "Copy a link to this step", copy),
      h("span.faint.grow", presses !== null && `${say.presses(presses)}${usd ? ` and ${say.dollars(usd)}` : ""} so far`),
      events.some((each) => each.kind === "refining") &&
        h("button.quiet.chip", { onclick: () => this.reveal() }, "refinement ↓"),
      Boolean(adapter) && h("span.chip", `adapter ${adapter}`),
      version !== undefined && h("a.chip", { href: harnessLink({ version }) }, `harness v${version}`));
  }

  #between(event) {
    const note = (kind, ...parts) => h(".note", { class: kind }, parts);
    const problems = event.problems?.map((text) => h("p.bad", text));
    switch (event.kind) {
      case "refining": {
        const passes = h(".passes");
        this.#rounds.set(event.round, { passes, count: 0 });
        return h("section.refinement", h("h3", `Refinement ${event.round}`),
          evidence([event.round, event.first, event.last, event.failures], false), passes);
      }
      case "refined": {
        const outcome = event.version ? "landed" : event.proposal ? "was proposed for review" : "changed nothing";
        const title = h("b", `Refinement ${event.round} ${outcome}`);
        return note("refiner", event.proposal ? h("a", { href: harnessLink() }, title) : title,
          event.version && versionLine(event.version), problems);
      }
      case "tried":
      case "judged": {
        const title = event.kind === "tried" ? `A trial, of ${say.presses(event.presses)}` : "The checks";
        const verdicts = event.rulings.map(({ key, verdict, reason }) =>
          h("p", { class: ["refused", "rolled back"].includes(verdict) ? "bad" : "faint" }, `${say.entryName(key)} ${verdict}: ${reason}`));
        return note("checks", h("b", title), event.version && versionLine({ ...event.version, reason: "" }), verdicts);
      }
      case "edited": {
        const verdict = event.verdict && `${event.verdict.accept ? "accepted" : "rejected"} proposal ${event.verdict.round}`;
        return note("person", h("b", `A person ${verdict ?? (event.version ? "edited the harness" : "tried an edit")}`),
          event.version && versionLine(event.version), problems);
      }
      case "started":
        return note("", h("b", event.origin ? `Forked from ${event.origin.dir}` : "Resumed"),
          h("span.faint", new Date(event.time).toLocaleString()), event.version && versionLine(event.version));
      case "adapted":
        return note("refiner", h("b", `Adapter version ${event.version} went live`), h("span.faint", event.address));
      case "ended":
        return note(event.state, h("b", `The run ${event.state}`), h("span", event.reason));
      default:
        return event.version?.edits && note("refiner", h("b", "Taken in from another run"), versionLine(event.version));
    }
  }

  async #fetchRounds(step) {
    for (const [round, shown] of this.#rounds) {
      const events = await this.live.get("refinement", { step, round }).catch(() => []);
      if (this.#rounds.get(round) !== shown) return;
      this.refining = events.at(-1)?.kind !== "refined";
      if (events.length === shown.count) continue;
      shown.count = events.length;
      const turns = new Turns(this.live, step, events, this.opened);
      const names = new Set(events.map((each) => each.at.split("/")[2]).filter((name) => !["brief", "judge", "trial", "revise", "landed"].includes(name)));
      const landed = !this.refining && events.at(-1).step;
      const arriving = !shown.passes.childElementCount && here().show === "refinement";
      fill(shown.passes, [...names].map((name) => pass(turns, `refine/${round}/${name}`, name)),
        landed > step && h("p.faint", "It landed after ", h("a", { href: stepLink(landed) }, `step ${say.number(landed)}`), "."));
      if (arriving) this.reveal();
    }
  }
}

function milestones(events) {
  const last = events.findLast((each) => each.kind === "stepped" || each.kind === "reached");
  const note = (title, detail) => h(".note.milestone", icon("flag"), h("b", title), h("span.faint", detail));
  const episodes = (last?.standing?.episodes ?? []).map(({ completed, score }) =>
    note(completed ? "The episode was completed" : "The episode ended", `with a score of ${score.toFixed(1)}`));
  return episodes.length ? episodes : (last?.milestones ?? []).map(({ name, presses }) => note(say.milestone(name), `at ${say.presses(presses)}`));
}

function pass(turns, at, name) {
  const passed = turns.events.get(at);
  const gist = !passed ? "under way" : passed.error ?? (passed.summary || (passed.edits.length ? "" : "no edits"));
  const summary = [h("b", name), h("span.grow", { class: passed?.error ? "bad" : "faint" }, gist),
    passed?.edits.length > 0 && h("span.chip", say.count(passed.edits.length, "edit"))];
  return fold(turns.opened, at, summary, () => turns.conversation(at, "Refiner"));
}
