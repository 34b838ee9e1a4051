// A run, a step at a time. This file knows which step; the others show it.

import { latestOnly, sleep } from "../api.js";
import { empty, fill, h, isTyping, toast } from "../dom.js";
import { before } from "../live.js";
import { harnessLink, here, link, whole } from "../route.js";
import * as say from "../words.js";
import { Rail } from "./rail.js";
import { showRequest } from "./request.js";
import { Stage } from "./stage.js";
import { EDITS, Timeline } from "./timeline.js";
import { Transcript } from "./transcript.js";
import { Transport } from "./transport.js";

const KEPT_STEPS = 300;

export function runPage(live, signal) {
  const player = { step: 0, following: true, playing: false, pace: 2, go, follow, play };
  const [stage, transcript, rail] = [new Stage(signal), new Transcript(live), new Rail(live, signal)];
  const [timeline, transport] = [new Timeline(live, go, signal), new Transport(live, player)];
  transport.element.append(timeline.controls);
  const element = h(".run", rail.element, stage.element, transcript.element, h("footer", transport.element, timeline.element));
  const finished = new Map();
  let [view, seenEvents, settling] = [null, 0, 0];

  const load = latestOnly(async (step) => {
    try {
      view = finished.get(step) ?? (await live.get("step", { step }));
    } catch (error) {
      // With no view, it is asked for again at the next change.
      [view, seenEvents] = [null, 0];
      stage.element.classList.add("stale");
      return fill(transcript.element, empty(error.message));
    }
    if (view.after && view.presses !== null) finished.set(step, view);
    if (finished.size > KEPT_STEPS) finished.delete(finished.keys().next().value);
    stage.element.classList.remove("stale");
    stage.show(view, player.following && live.running);
    transcript.show(view);
    element.dataset.step = step;
  });

  const loadNearby = latestOnly(async (step) => {
    const nearby = await live.get("nearby", { step }).catch(() => null);
    if (!nearby || step !== player.step) return;
    rail.showNearby(nearby.lines);
    stage.showTrails(step, nearby.trails);
  });

  function move(step) {
    const near = Math.abs(step - player.step) <= 1;
    player.step = Math.min(Math.max(step, 1), live.now.last_step);
    live.step = player.following ? undefined : player.step;
    timeline.mark(player.step);
    transport.show();
    rail.mark(player.step);
    const loaded = load(player.step);
    if (near || player.following) loadNearby(player.step);
    // While the timeline is being dragged, only the step itself is fetched.
    clearTimeout(settling);
    settling = setTimeout(() => {
      if (signal.aborted) return;
      if (!near && !player.following) loadNearby(player.step);
      if (whole(here().step) !== live.step) history.replaceState(null, "", link({ step: live.step }));
    }, 120);
    return loaded;
  }
  // An address that has just been chosen must not be overwritten.
  addEventListener("popstate", () => clearTimeout(settling), { signal });

  function go(step) {
    if (!live.now?.last_step) return;
    Object.assign(player, { following: false, playing: false });
    move(step);
  }

  function follow() {
    Object.assign(player, { following: true, playing: false });
    if (live.now?.last_step) move(live.now.last_acted);
  }

  async function play() {
    if (player.playing || !live.now?.last_step) return go(player.step);
    if (player.step >= live.now.last_acted) go(1);
    const mine = (player.playing = Symbol());
    player.following = false;
    transport.show();
    let shown = null;
    while (await Promise.all([shown, sleep(1000 / player.pace)]) && player.playing === mine && !signal.aborted) {
      if (player.step >= live.now.last_acted) return follow();
      shown = move(player.step + 1);
    }
  }

  function jump(noun, lists, backwards) {
    const found = lists.map((steps) => steps[backwards ? before(steps, player.step) - 1 : before(steps, player.step + 1)])
      .filter(Boolean);
    if (found.length) go(backwards ? Math.max(...found) : Math.min(...found));
    else toast(`There is no ${noun} ${backwards ? "before" : "after"} this step.`);
  }

  function onKey(event) {
    if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey || !live.now) return;
    if (event.key === " " && event.target.closest?.("button, summary")) return;
    const [stride, marked] = [event.shiftKey ? 10 : 1, (kinds) => kinds.map((kind) => live.marks[kind] ?? [])];
    const prompt = view?.events.find((each) => each.kind === "prompted");
    const action = {
      arrowleft: () => go(player.step - stride),
      arrowright: () => go(player.step + stride),
      pageup: () => go(player.step - 100),
      pagedown: () => go(player.step + 100),
      home: () => go(1),
      end: follow,
      " ": play,
      m: () => jump("milestone", [live.now.status.milestones.map((each) => each.step)], event.shiftKey),
      e: () => jump("edit", marked(EDITS), event.shiftKey),
      f: () => jump("failure", marked(["failure"]), event.shiftKey),
      a: () => stage.flip(),
      r: () => prompt && showRequest(live, view.before.step, prompt.at),
      h: () => location.assign(harnessLink({ version: prompt?.harness_version })),
      g: () => transport.focus(),
      "+": () => timeline.zoom(0.5),
      "=": () => timeline.zoom(0.5),
      "-": () => timeline.zoom(2),
      "/": () => rail.focusSearch(),
    }[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  }

  function onChange() {
    element.classList.toggle("unbegun", !live.now?.last_step);
    if (!live.now) return;
    if (!live.now.last_step) return fill(transcript.element, empty(`No step yet: ${live.now.status.reason}.`));
    if (player.step > live.now.last_step) toast(`There is no step ${say.number(player.step)}. This is the last.`);
    timeline.draw();
    rail.showMilestones();
    transport.show();
    const open = !view?.after || view.presses === null || transcript.refining;
    const moment = `${live.now.events} ${live.running} ${view?.presses === null && live.now.marked_to}`;
    if (moment !== seenEvents && (player.following || open)) move(player.following ? live.now.last_acted : player.step);
    seenEvents = moment;
  }

  addEventListener("keydown", onKey, { signal });
  live.addEventListener("change", onChange, { signal });
  return {
    element,
    show(route) {
      const step = whole(route.step);
      Object.assign(player, { step: step ?? 0, following: step === undefined, playing: false });
      [view, seenEvents] = [null, 0];
      if (route.show === "refinement") transcript.reveal();
      onChange();
    },
  };
}
