// A sweep: a wall of live screens. Only those in view are fetched.

import { get, latestOnly, poll } from "./api.js";
import { choices, empty, fill, h, iconButton, png, refill } from "./dom.js";
import { header, notices, pill } from "./header.js";
import { link } from "./route.js";
import * as say from "./words.js";

const STATES = ["failed", "stalled", "running", "waiting", "stopped", "finished"];
const names = new Intl.Collator("en", { numeric: true });
const most = (value) => (a, b) => value(b.status) - value(a.status);
const reached = (status) =>
  (status.score === null ? status.milestones.length / (status.milestones_total || 1) : status.score / 100);
const ORDERS = {
  name: ["Name", (a, b) => names.compare(a.member.name, b.member.name)],
  progress: ["Progress", (a, b) => most(reached)(a, b) ||
    most((status) => -(status.milestones.at(-1)?.presses ?? 0))(a, b)],
  cost: ["Cost", most((status) => status.usd)],
  presses: ["Presses", most((status) => status.presses)],
  stall: ["Stall", most((status) => status.stalled_steps)],
  state: ["State", most((status) => -STATES.indexOf(say.state(status)))],
};

/** It outlasts the page, so that the wall is as it was when you come back from a run. */
const view = { order: "name", reversed: false, state: "all", words: "" };

export function wallPage(site, signal) {
  const cards = new Map();
  const [grid, states, orders] = [h(".cards"), h("div"), h("div")];
  const change = (settings) => arrange(Object.assign(view, settings));
  const filter = h("input", { type: "search", placeholder: "Filter runs", "aria-label": "Filter runs",
    value: view.words, oninput: () => change({ words: filter.value }) });
  const reverse = iconButton("order", "Reverse the order", () => change({ reversed: !view.reversed }));
  const element = h(".wall", h(".toolbar", states, filter, h(".sorting", h("span.faint", "Sort by"), orders, reverse)), grid);

  const watcher = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) Object.assign(cards.get(target.dataset.run) ?? {}, { inView: isIntersecting });
    fetchScreens();
  });
  signal.addEventListener("abort", () => watcher.disconnect());

  const fetchScreens = latestOnly(async () => {
    const due = [...cards.values()].filter((card) => card.inView && card.shownFor !== card.moment);
    // A browser makes six requests at once, and a click must find one free.
    await Promise.all([1, 2, 3, 4].map(async () => {
      while (due.length && !signal.aborted) await showScreen(due.shift());
    }));
  });

  function take(member, status) {
    if (!cards.has(member.name)) {
      const [screen, facts] = [h(".thumb"), h(".facts")];
      const card = h("a.card", { href: link({ run: member.name }), "data-run": member.name }, screen, facts);
      cards.set(member.name, { card, screen, facts });
      watcher.observe(card);
    }
    const known = Object.assign(cards.get(member.name), { member, status });
    known.moment = `${status.steps} ${status.state} ${status.reason}`;
  }

  function arrange() {
    const all = [...cards.values()];
    for (const each of all) refill(each.facts, [each.status, view.order], () => facts(each.member, each.status));
    const having = (state) => all.filter((each) => state === "all" || say.state(each.status) === state ||
      (state === "stalled" && say.hasStalled(each.status)));
    const counts = ["all", ...STATES].map((state) => [state, having(state).length])
      .filter(([state, count]) => count || state === view.state);
    const labels = counts.map(([state, count]) => [state, [state, h("span.count", say.number(count))]]);
    refill(states, [counts, view.state], () => choices(Object.fromEntries(labels), view.state, (state) => change({ state })));
    const sorts = Object.fromEntries(Object.entries(ORDERS).map(([key, [label]]) => [key, label]));
    refill(orders, view.order, () => choices(sorts, view.order, (order) => change({ order, reversed: false })));
    const words = view.words.toLowerCase().split(/\s+/);
    const shown = having(view.state)
      .filter(({ member }) => words.every((word) => `${member.name} ${member.condition} ${cell(member)}`.toLowerCase().includes(word)))
      .sort((a, b) => (view.reversed ? -1 : 1) * (ORDERS[view.order][1](a, b) || ORDERS.name[1](a, b)));
    refill(grid, shown.map((each) => each.member.name), () =>
      (shown.length ? shown.map((each) => each.card) : empty("No run matches.")));
  }

  header({ name: site.name });
  poll(signal, async () => {
    const wall = await get("wall").catch((error) => error);
    if (signal.aborted) return 0;
    notices(wall instanceof Error ? [wall.message] : []);
    if (wall instanceof Error) return 2000;
    const { members, status } = wall;
    const listed = new Set(members.map((member) => member.name));
    for (const [name, { card }] of cards) if (!listed.has(name) && cards.delete(name)) watcher.unobserve(card);
    members.forEach((member, index) => take(member, status.runs[index]));
    arrange();
    fetchScreens();
    const total = (field) => say.number(status.runs.reduce((sum, run) => sum + run[field], 0));
    const finished = status.runs.filter((run) => run.state === "finished").length;
    header({
      name: site.name, about: status.reason || site.dir, state: status.state, reason: status.reason,
      numbers: [["Finished", `${say.number(finished)} of ${say.number(members.length)}`], ["Steps", total("steps")],
        ["Presses", total("presses")], ...learning(status.training), ["Cost", say.dollars(status.usd)]],
    });
    document.title = `${site.name} ${finished}/${members.length} · ${status.state}`;
    return (status.state === "running" ? 1000 : 4000) + 2 * members.length;
  });
  return { element, show() {} };
}

function learning(training) {
  if (!training?.students.length) return [];
  const done = Math.min(...training.students.map((each) => each.iterations));
  const labels = training.students.reduce((sum, each) => sum + each.labels, 0);
  return [["Iterations", `${done} of ${training.iterations}`], ["Labels", say.number(labels)]];
}

const cell = (member) => Object.entries(member.cell).map((pair) => pair.join("=")).join(" ");

async function showScreen(card) {
  const moment = card.moment;
  const screen = await get("screen", { run: card.member.name }).catch(() => null);
  if (!screen) return;
  card.shownFor = moment;
  if (!screen.frame) return fill(card.screen, screen.text ? h("pre", screen.text) : h("span", "Not begun"));
  const image = h("img", { src: png(screen.frame), alt: `The screen of ${card.member.name}` });
  await image.decode().catch(() => {});
  fill(card.screen, image);
}

function facts(member, status) {
  const state = say.state(status);
  const last = status.milestones.at(-1);
  const progress = status.score !== null ? `score ${status.score.toFixed(1)}`
    : last ? say.milestone(last.name) : "no milestone yet";
  const stalled = say.hasStalled(status) || (status.stalled_steps >= 20 && state !== "finished") ||
    (view.order === "stall" && status.stalled_steps > 0);
  const doing = state === "running" || state === "stalled" ? status.location || status.reason : status.reason;
  return [
    h(".line", h("b", { title: cell(member) }, member.name.split(/(?<=,)/).map((part) => [part, h("wbr")]))),
    h(".line", pill(state), h("span.faint.grow", { title: doing }, doing)),
    status.milestones_total && [
      h(".bar", { style: { "--share": reached(status) } }),
      h(".line", h("span.grow", progress),
        h("span.tally", `${status.milestones.length}/${status.milestones_total}`)),
    ],
    h(".line.faint", h("span.grow", `${say.count(status.steps, "step")} · ${say.presses(status.presses)}`),
      h("span.tally", say.dollars(status.usd))),
    stalled && h(".line.warning", `Nothing new for ${say.count(status.stalled_steps, "step")}`),
    status.proposals && h(".line.warning", `${say.count(status.proposals, "proposal")} to review`),
  ];
}
