// A model's turns, from events. Their positions nest: step/4/call/0/sub/2/reply is within step/4/call/0.

import { h, png } from "../dom.js";
import { entryLink, harnessLink } from "../route.js";
import * as say from "../words.js";
import { showRequest } from "./request.js";
import { buttons, fields, long, parseArguments } from "./values.js";

/** A part that is built when it is first opened. `opened` remembers it while a live step is redrawn. */
export function fold(opened, key, summary, make) {
  const details = h("details", { open: opened.has(key) }, h("summary", summary));
  const build = () => details.childElementCount === 1 && details.append(h(".inside", make()));
  details.addEventListener("toggle", () => (details.open ? opened.add(key) && build() : opened.delete(key)));
  if (details.open) build();
  return details;
}

export const versionLine = ({ number, reason, edits }) =>
  h(".landed", h("a.chip.edit", { href: harnessLink({ version: number }) }, `v${number}`),
    edits.slice(0, 6).map(({ key }) => h("a", { href: entryLink(key, number) }, say.entryName(key))),
    edits.length > 6 && `and ${edits.length - 6} more`, reason && h("span.faint", reason));

export class Turns {
  constructor(live, step, events, opened) {
    Object.assign(this, { live, step, opened });
    this.events = new Map(events.map((event) => [event.at, event]));
  }

  /** The numbers that follow `scope` in some position, in order. */
  #numbered(scope) {
    const inside = [...this.events.keys()].filter((at) => at.startsWith(`${scope}/`));
    return [...new Set(inside.map((at) => parseInt(at.slice(scope.length + 1), 10)))].filter((each) => each >= 0);
  }

  conversation(scope, who) {
    return this.#numbered(scope).map((turn) => this.turn(`${scope}/${turn}`, `${who}, turn ${turn}`));
  }

  turn(scope, who) {
    const [prompted, replied] = [this.events.get(`${scope}/prompt`), this.events.get(`${scope}/reply`)];
    const reply = replied?.reply;
    const calls = reply?.message.calls ?? this.#numbered(`${scope}/call`).map((index) => this.events.get(`${scope}/call/${index}`)?.call);
    // Calls with no reply are those of a person or a built-in player, who is sent nothing.
    const byModel = reply || !calls.length;
    const asked = byModel && (replied ?? prompted);
    return h("section.turn",
      this.#modules(prompted?.said, `${scope}/prompt`),
      h("header", h("h3", byModel ? who : "Player"), h("span.faint.grow", reply && usage(reply)),
        asked && h("button.quiet", { onclick: () => showRequest(this.live, this.step, asked.at) }, "What it was sent")),
      prompted?.message.image && h("img.glimpse", { src: png(prompted.message.image), alt: "The screen at this turn" }),
      reply?.message.opaque && h(".thoughts", long(reply.message.opaque, "p.said")),
      reply?.message.text && long(reply.message.text, "p.said"),
      reply?.flaw && h("p.bad", `The reply was ${reply.flaw}.`),
      calls.map((call, index) => call && this.#call(`${scope}/call/${index}`, call)),
      !reply && !calls.length && this.#waiting("Waiting for a reply", "There was no reply before the run ended."));
  }

  /** A module that only updated its state has no row. */
  #modules(said = [], at) {
    const spoken = said.filter(({ text, error, data }) => text || error || Object.keys(data).length);
    return spoken.length > 0 && h("dl.fields.modules", spoken.map(({ module, text, error, data }) => [
      h("dt", h("a", { href: entryLink(["module", module], this.#version) }, module)),
      h("dd", error ? [h("span.pill.failed", "skipped"), long(error, "pre.bad")] : text && long(text),
        Object.keys(data).length > 0 && fold(this.opened, `${at}/${module}`, h("span.faint", Object.keys(data).join(", ")), () => fields(data))),
    ]));
  }

  #waiting(live, over) {
    return this.live.running ? h("p.faint.busy", live) : h("p.faint", over);
  }

  #call(at, call) {
    const outcome = this.events.get(at)?.outcome;
    const { reasoning, ...given } = parseArguments(call.arguments);
    const inputs = outcome?.played?.inputs ?? [];
    if (inputs.length && JSON.stringify([given.buttons].flat()) === JSON.stringify(inputs)) delete given.buttons;
    if (outcome?.used) for (const name of ["skill_id", "subagent_id", "module_id"]) if (given[name] === outcome.used[1]) delete given[name];
    const inner = [...this.events.values()].filter((each) =>
      each.role === "skill" && each.at.startsWith(`${at}/`) && !each.at.slice(at.length).includes("/sub/"));
    const edits = inner.filter((each) => each.outcome.version).length;
    const errand = this.conversation(`${at}/sub`, "Sub-agent");
    return [
      reasoning && long(typeof reasoning === "string" ? reasoning : JSON.stringify(reasoning), "p.said"),
      h(".call", { class: outcome?.ok === false ? "failed" : "" },
        h("header", h("code", call.name),
          outcome?.used && h("a", { href: entryLink(outcome.used, this.#version) }, outcome.used[1]), h("span.grow"),
          inputs.length > 0 && h("span.faint", say.presses(inputs.length)),
          outcome?.ok === false && h("span.pill.failed", outcome.said?.some((each) => each.withheld) ? "withheld" : "failed")),
        Object.keys(given).length > 0 && fields(given),
        inputs.length > 0 && buttons(inputs),
        errand.length > 0 && h(".errand", errand),
        outcome ? outcome.text && h(".result", long(outcome.text)) : this.#waiting("Running", "It had not ended when the run did."),
        !outcome?.used && this.#modules(outcome?.said?.filter((each) => each.error), at),
        inner.length > 0 && fold(this.opened, at,
          h("span.faint", `The skill made ${say.count(inner.length, "call")} on the harness${edits ? `, with ${say.count(edits, "edit")}` : ""}`),
          () => inner.map((each) => this.#call(each.at, each.call))),
        outcome?.version && versionLine({ ...outcome.version, reason: "" })),
    ];
  }

  /** The latest version that is known by the end of the step. */
  get #version() {
    const numbers = [...this.events.values()].map((each) => each.harness_version ?? each.outcome?.version?.number ?? -1);
    return numbers.reduce((most, each) => Math.max(most, each), 0);
  }
}

function usage({ model, usage: { input, cached, output }, usd }) {
  const tokens = input > 0 && `${say.number(input)} in${cached ? ` (${Math.round((100 * cached) / input)}% cached)` : ""}, ${say.number(output)} out`;
  return [model, tokens, usd > 0 && say.dollars(usd)].filter(Boolean).join(" · ");
}
