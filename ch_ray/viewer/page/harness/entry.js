// One entry: its text, how it has fared, and each revision of it.

import { empty, h, icon, toast } from "../dom.js";
import { entryLink, harnessLink } from "../route.js";
import * as say from "../words.js";
import { stepAnchor } from "./changes.js";
import { confirm, edit, send } from "./editor.js";
import { authorChip } from "./history.js";

const share = ({ uses, errors }) => (uses ? `${Math.floor((100 * (uses - errors)) / uses)}%` : "–");
const effort = ({ uses, presses }) => (uses ? say.number(Math.round(presses / uses)) : "–");

export function entryView(desk, key, { text, pinned, use, revisions, count }) {
  const { number, latest, frozen } = desk.harness;
  const [kind, name] = [key[0], say.entryName(key)];
  const called = kind === "skill" || kind === "subagent" || kind === "module";
  const calls = kind === "module" ? "Times it spoke" : "Calls";
  const pin = () => send(desk, { action: pinned ? "unpin" : "pin", key, base: desk.harness.number })
    .catch((error) => toast(error.message, "bad"));
  const remove = () => confirm(desk, {
    title: `Delete ${name}`, verb: "Delete", text: "Earlier versions keep it.",
    wish: () => ({ action: "delete", key, base: number }),
  });
  const actions = number < latest ? h("a", { href: entryLink(key) }, "Go to the latest to edit") : text !== null && [
    kind !== "prompt" && h("button", { onclick: remove }, "Delete"),
    h("button", { onclick: pin, title: "Only a person may change a pinned entry" }, icon("pin"), pinned ? "Unpin" : "Pin"),
    h("button.primary", { onclick: () => edit(desk, key, text) }, "Edit"),
  ];
  const figure = (label, value) => h("div", h("dt", label), h("dd", value));
  return [
    h("header", h("h2", name), pinned && h("span.chip.flame", "pinned"), h("span.grow"), !frozen && actions),
    kind !== "prompt" && h("dl.figures.fared",
      figure(called ? calls : "Shown or read", say.number(use.uses)),
      called && figure("Ended well", share(use)),
      kind === "skill" && figure("Presses a call", effort(use)),
      use.last_use > 0 && figure("Last used", stepAnchor(use.last_use)),
      use.last_error > 0 && figure("Last failed", stepAnchor(use.last_error))),
    text === null ? empty(`Version ${number} has no ${name}.`) : h("pre.source", { class: kind }, text),
    h("h3", count > revisions.length ? `The last ${revisions.length} of ${say.number(count)} revisions` : say.count(count, "revision")),
    h(".table", h("table",
      h("thead", h("tr", ["Version", "By", "Step", "Why"].map((each) => h("th", each)),
        [kind !== "prompt" && (called ? calls : "Uses"), called && "Ended well", kind === "skill" && "Presses a call"]
          .filter(Boolean).map((each) => h("th.tally", each)))),
      h("tbody", revisions.map(([version, fared]) => h("tr", { class: version.number > number ? "later" : "" },
        h("td", h("a", { href: harnessLink({ version: version.number }) }, `v${version.number}`)),
        h("td", authorChip(version.author)), h("td", stepAnchor(version.step, say.number(version.step))),
        h("td.why", version.reason),
        kind !== "prompt" && h("td.tally", say.number(fared.uses)),
        called && h("td.tally", { class: fared.errors ? "bad" : "" }, share(fared)),
        kind === "skill" && h("td.tally", effort(fared))))))),
  ];
}
