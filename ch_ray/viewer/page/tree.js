// A tree of The Trinity. The server gives the parts of its report, and this only lays them out.

import { get, poll } from "./api.js";
import { fill, h, refill } from "./dom.js";
import { lines } from "./harness/changes.js";
import { header, notices } from "./header.js";
import { link } from "./route.js";

/** These outlast the page, so that it is as it was after a new round, or a look at an episode. */
const opened = new Set();
let scrolled = 0;

export function treePage(site, signal) {
  const [intro, nav, cost] = [h("section"), h("nav"), h("div")];
  const body = h("div", h("p.empty.busy", "Drawing the tree"));
  const names = h("datalist", { id: "episodes" });
  let [edition, episodes] = [null, new Set()];
  const list = async () => (episodes = new Set(await get("tree/episodes")));
  const finder = h("input", {
    list: "episodes", placeholder: "Open an episode", "aria-label": "Open an episode",
    onfocus: () => list().then(() => fill(names, [...episodes].map((value) => h("option", { value }))), () => {}),
    onchange: () => episodes.has(finder.value) && location.assign(link({ run: finder.value })),
  });
  const page = h("article.detail", { onscroll: () => (scrolled = page.scrollTop) }, intro, body, cost);

  async function refresh() {
    const now = await get("tree/heading");
    if (signal.aborted) return 0;
    const { state, reason, nodes } = now.status;
    header({ name: site.name, about: now.subtitle, state, reason, numbers: Object.entries(now.headline) });
    notices(["failed", "stopped"].includes(state) ? [`The tree ${state}: ${reason}`] : []);
    document.title = `${site.name} · ${state}`;
    const doing = state === "running" ? [reason, ...Object.entries(nodes).map((pair) => pair.join(" is "))] : [];
    refill(intro, [now.abouts, doing], () =>
      [now.abouts.map((text) => h("p.faint", text)), doing.length > 0 && h("p.banner", doing.join(" · "))]);
    refill(cost, now.cost, () => part(now.cost));
    if (now.edition !== edition) {
      const [parts] = await Promise.all([get("tree/parts"), list()]);
      const made = parts.map((each) => part(each, episodes));
      await Promise.all(made.flatMap((each) => [...each.querySelectorAll("img")].map((image) => image.decode().catch(() => {}))));
      const top = scrolled;
      fill(body, made);
      fill(nav, [...parts, now.cost].map(({ id, title }) =>
        h("button.quiet", { onclick: () => document.getElementById(`part-${id}`).scrollIntoView() }, title)));
      [edition, page.scrollTop] = [now.edition, top];
    }
    return 1000 * now.pause;
  }

  header({ name: site.name });
  poll(signal, () => refresh().catch((error) => {
    if (!signal.aborted) notices([error.message]);
    return 2000;
  }));
  return { element: h(".tree", h("aside", nav, finder, names), page), show() {} };
}

function part({ id, title, note, plates, grids, stories }, episodes) {
  return h("section", { id: `part-${id}` }, h("h2", title),
    note && h("p.faint", note.split("`").map((piece, at) => (at % 2 ? h("code", piece) : piece))),
    plates.map(([svg, caption]) =>
      h("figure", h("img", { src: `data:image/svg+xml;base64,${svg}`, alt: title }), h("figcaption.faint", caption))),
    grids.map((each) => (each.folded ? fold(each.title, [h("b", each.title)], grid(each)) : grid(each))),
    stories.map(([name, summary, cards]) =>
      fold(name, [h("b", name), h("span.faint.grow", summary)], cards.map((each, at) => card(each, `${name} ${at}`, episodes)))));
}

function fold(key, summary, ...body) {
  const ontoggle = ({ target }) => opened[target.open ? "add" : "delete"](key);
  return h("details", { open: opened.has(key), ontoggle }, h("summary", summary), body);
}

const grid = ({ head, body, note }) => [
  h(".table", h("table",
    h("tr", head.map(([title, numeric]) => h("th", { class: numeric && "tally" }, title))),
    body.map((row) => h("tr", row.map(([main, aside], at) =>
      h("td", { class: head[at][1] ? "tally" : main.length > 36 && "long" }, main, aside && h("small.faint", aside))))))),
  h("p.faint", note),
];

function card({ title, verdict, good, facts, evidence, diff, source }, key, episodes) {
  const cite = ({ episode: run, step, quote }) => [h("dt", "Evidence"), h("dd", h("q", quote), " ", episodes.has(run)
    ? h("a", { href: link({ run, step }) }, `${run}, step ${step}`)
    : h("span.faint", `${run}, step ${step} (not in this folder)`))];
  return h(".event",
    h(".line", h("b", title), verdict && h("span.pill", { class: good ? "finished" : "stalled" }, verdict)),
    h("dl", Object.entries(facts).map(([label, text]) => [h("dt", label), h("dd", text)]), evidence.map(cite)),
    (source || diff.length > 0) && fold(key, "Code", source ? h("pre.source", source) : h(".lines", lines(diff))));
}
