// Diffs, and the evidence behind them.

import { empty, h } from "../dom.js";
import { entryLink, link, stepLink } from "../route.js";
import * as say from "../words.js";

const SIGNS = { "+": "added", "-": "deleted", "~": "changed" };

export const sign = (mark) => h("span.sign", { class: SIGNS[mark], title: SIGNS[mark] }, mark === "-" ? "−" : mark);

export const stepAnchor = (step, text = `step ${say.number(step)}`) => h("a", { href: stepLink(step) }, text);

/** What a refinement was shown: its window of steps, and the failures found there. */
export function evidence([round, first, last, failures], linked = true) {
  return h(".evidence",
    h("p", linked ? `Refinement ${round} read ` : "It read ", stepAnchor(first, `steps ${say.number(first)}`), " to ",
      stepAnchor(last, say.number(last)), failures.length ? `, with ${say.count(failures.length, "failure")} found in them. ` : ", with no failure found in them. ",
      linked && h("a", { href: link({ step: last, show: "refinement" }) }, "Read its turns.")),
    failures.length > 0 && h("ul", failures.map(({ kind, detail, rounds }) =>
      h("li", h("span.chip", kind), h("span", detail, rounds.length > 1 && h("span.faint", ` (in ${rounds.length} refinements)`))))));
}

export function diffs(all, version) {
  if (!all.length) return empty("They are the same.");
  return all.map((diff, index) => {
    const summary = h("summary", sign(diff.sign), h("b", say.entryName(diff.key)), h("span.faint.grow", { title: diff.reason }, diff.reason),
      version !== undefined && h("a", { href: entryLink(diff.key, version) }, "Open"));
    const details = h("details.diff", { open: index < 12 }, summary);
    // A starting bundle may have thousands of entries.
    const build = () => details.childElementCount === 1 && details.append(h(".lines", lines(diff.lines)));
    details.addEventListener("toggle", build);
    if (details.open) build();
    return details;
  });
}

export function lines(all) {
  const partners = pairs(all);
  return all.map((line, index) => {
    if (line.startsWith("@@")) return index > 0 && h(".gap", "⋯");
    const kind = { "+": "ins", "-": "del" }[line[0]] ?? "span";
    const text = line.slice(1);
    return h(`${kind}.diff-line`, partners.has(index) ? marked(text, all[partners.get(index)].slice(1)) : text || " ");
  });
}

/** Where as many lines come as go, each is taken to be a rewording of the one in its place. */
function pairs(all) {
  const partners = new Map();
  for (const { index, 1: gone, 2: come } of all.map((line) => line[0]).join("").matchAll(/(-+)(\++)/g)) {
    for (let n = 0; gone.length === come.length && n < gone.length; n++) {
      partners.set(index + n, index + gone.length + n).set(index + gone.length + n, index + n);
    }
  }
  return partners;
}

/** The line, with the words between what it shares with the other at either end marked. */
function marked(text, other) {
  const [mine, theirs] = [text, other].map((each) => each.split(/(\W)/u).filter(Boolean));
  const shortest = Math.min(mine.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shortest && mine[head] === theirs[head]) head++;
  while (head + tail < shortest && mine.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  if (head + tail < shortest / 3) return text || " ";
  const end = mine.length - tail;
  return [mine.slice(0, head).join(""), end > head && h("mark", mine.slice(head, end).join("")), mine.slice(end).join("")];
}
