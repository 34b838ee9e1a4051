// The bar at the top, and the notices under it.

import { dialog, h, iconButton, isTyping, refill } from "./dom.js";
import { harnessLink, here, link } from "./route.js";
import { switchTheme } from "./theme.js";
import * as say from "./words.js";

const KEYS = [
  ["← →", "The step before, or the next. With Shift, ten steps"],
  ["PgUp PgDn", "A hundred steps"],
  ["Home End", "The first step; the latest, which is then followed"],
  ["Space", "Play or pause"],
  ["M E F", "The next milestone, edit or failure. With Shift, the one before"],
  ["A", "The screen before the step, or after it"],
  ["R", "What the model was sent"],
  ["+ −", "Zoom the timeline. So does the wheel"],
  ["G", "Go to a step"],
  ["/", "Search"],
  ["H", "The harness as it was at this step"],
  ["?", "This list"],
];

const showKeys = () =>
  dialog("Keys", h("dl.keys", KEYS.map(([keys, does]) =>
    [h("dt", keys.split(" ").map((key) => h("kbd", key))), h("dd", does)]))).classList.add("small");

addEventListener("keydown", (event) => event.key === "?" && !isTyping(event) && showKeys());

const [title, tabs, figures] = [h(".title"), h("nav.tabs"), h("dl.figures")];
document.getElementById("header").append(title, tabs, figures,
  h(".tools", iconButton("keys", "Keys", showKeys), iconButton("theme", "Light or dark", switchTheme)));

export const pill = (state, reason) => h("span.pill", { class: state, title: reason }, state);

export function notices(texts) {
  refill(document.getElementById("notices"), texts, () => texts.map((text) => h("p", text)));
}

export function header({ sweep, name, about, state, reason, links = [], numbers = [] }) {
  refill(title, [sweep, name, about, state, reason], () => [
    h("img.logo", { src: "icon.svg", alt: "" }),
    sweep && [h("a.up", { href: "#", title: "All runs" }, sweep), h("span.faint", "/")],
    h(".names", h("h1", name), about && h("span.about", { title: about }, about)),
    state && pill(state, reason),
  ]);
  refill(tabs, links, () => links.map(([label, href, on, badge]) =>
    h("a", { href, "aria-current": on && "page" }, label, badge && h("span.badge", String(badge)))));
  refill(figures, numbers, () => numbers.map(([label, value]) => h("div", h("dt", label), h("dd", value))));
}

/** Why a run is not getting on. One that has no step yet says so in the page itself. */
function trouble(state, { status, last_step: begun }) {
  const stall = status.warnings.find((each) => each.startsWith("no progress"));
  const text = {
    failed: `The run failed: ${status.reason}`,
    stopped: begun && `The run stopped: ${status.reason}`,
    waiting: begun && `The run is ${status.reason}`,
    stalled: `The run is making ${stall}`,
  }[state];
  return text && text.replace(/\.?$/, ".");
}

export function runHeader(site, live) {
  const names = { sweep: (site.sweep || site.tree) && site.name, name: live.run || site.name };
  if (!live.now) {
    header(names);
    return notices([live.fault].filter(Boolean));
  }
  const { status, settings } = live.now;
  const onHarness = here().page === "harness";
  const state = say.state(status);
  const model = settings.player === "model" ? settings.model?.name : settings.player;
  header({
    ...names,
    about: [live.now.title, model, settings.harness?.name, status.hand_edited && "edited by hand",
      status.origin && `forked after step ${say.number(status.origin.step)}`].filter(Boolean).join(" · "),
    state,
    reason: status.reason,
    links: [["Steps", link({ step: live.step }), !onHarness], ["Harness", harnessLink(), onHarness, status.proposals]],
    numbers: [
      status.milestones_total && ["Milestones", `${status.milestones.length} of ${status.milestones_total}`],
      status.score != null && ["Score", `${status.score} of 100`],
      ["Steps", say.number(status.steps)],
      ["Presses", say.number(status.presses)],
      status.trial_presses && ["In trials", say.number(status.trial_presses)],
      ["Cost", say.dollars(status.usd)],
      ["Time", say.duration(status.seconds)],
    ].filter(Boolean),
  });
  notices([live.fault, trouble(state, live.now), ...live.now.faults].filter(Boolean));
  const progress = status.milestones_total ? ` ${status.milestones.length}/${status.milestones_total}` : "";
  document.title = `${names.name}${progress} · ${state}`;
}
