// Changes by hand. Each goes to the run's inbox, and its dialog stays, with your text, until it has landed.

import { post, sleep } from "../api.js";
import { dialog, fill, h, toast } from "../dom.js";
import { entryLink, harnessLink } from "../route.js";
import * as say from "../words.js";
import { diffs } from "./changes.js";

const BLANKS = {
  prompt: "",
  memory: "---\ntitle: ''\n---\n",
  skill: "# ---\n# description: When to use it, and its args.\n# ---\n",
  subagent: "---\ndescription: When to call it.\nmax_turns: 25\n---\n",
  module: "# ---\n# module_class: perception\n# description: What it does.\n# takes: {place: object}\n# gives: {text: string}\n"
    + "# examples:\n# - args: {place: {location: Home}}\n#   result: {text: You are in Home.}\n# ---\n"
    + "result = {\"text\": f\"You are in {args['place']['location']}.\"}\n",
};

/** Resolves to the event once it has landed. Rejects with the reason if it did not. */
export async function send({ live, refresh }, wish, waiting = (text) => toast(text)) {
  const { at } = await post("wish", { run: live.run }, wish);
  // Once it is in the inbox it will land, whether or not the server stays to say so.
  const outcome = () => live.get("outcome", { at }).catch((error) => (error.away ? null : Promise.reject(error)));
  let done = await outcome();
  for (let tries = 1; !done; tries++) {
    if (tries === 3) waiting(live.running ? "It is in the run's inbox, and lands when this step ends." : "It is in the run's inbox, and is being landed.");
    await sleep(Math.min(100 * tries, 1000));
    done = await outcome();
  }
  refresh();
  if (done.problems.length && !done.verdict) throw Object.assign(new Error(done.problems.join(" ")), { refused: true });
  const rejected = done.verdict?.accept === false;
  toast(done.version ? `Landed as version ${done.version.number}, after step ${say.number(done.step)}.` : rejected ? "Rejected." : "Nothing changed.");
  return done;
}

/** A dialog whose button sends `wish()`. */
function form(desk, { title, verb, body, wish, landed, refused, saved }) {
  const reason = h("input.grow", { placeholder: "Why, for the log", "aria-label": "Why" });
  const outcome = h(".outcome", { role: "alert" });
  const button = h("button.primary", { onclick: submit }, verb);
  const box = dialog(title, body, outcome, h("footer", reason, h("button", { onclick: () => box.close() }, "Close"), button));
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey || event.target === reason)) button.click();
  });

  async function submit() {
    button.disabled = true;
    fill(outcome, h("p.faint.busy", "Sending"));
    try {
      const done = await send(desk, { ...wish(), reason: reason.value }, (text) => fill(outcome, h("p.faint.busy", text)));
      saved?.();
      if (box.open) landed?.(done);
      box.close();
    } catch (error) {
      if (!box.open) return toast(error.message, "bad");
      fill(outcome, h("p.banner.bad", error.message));
      if (error.refused) await refused?.(outcome, button).catch(() => {});
      button.disabled = false;
    }
  }
  return box;
}

export function confirm(desk, { title, verb, text, wish }) {
  const landed = ({ version }) => version && location.assign(harnessLink({ version: version.number }));
  form(desk, { title, verb, body: h("p", text), wish, landed }).classList.add("small");
}

/** What is typed stays in the tab until it lands, through a closed dialog, Back and a reload. */
function writer(desk, { title, text, above, wish, refused }) {
  const name = JSON.stringify([desk.live.now?.identity, desk.live.run, title]);
  const forget = () => sessionStorage.removeItem(name);
  const stored = JSON.parse(sessionStorage.getItem(name));
  const draft = stored?.text === text ? null : stored;
  const opened = desk.harness.number;
  // A draft keeps the version that it was begun on, so that it clashes with what has been done since.
  let base = draft?.base ?? opened;
  const area = h("textarea", {
    "aria-label": "Text", spellcheck: "false", autofocus: !above,
    oninput: () => (area.value === text ? forget() : sessionStorage.setItem(name, JSON.stringify({ base, text: area.value }))),
  });
  area.value = draft?.text ?? text;
  if (!above) area.setSelectionRange(0, 0);
  const kept = draft && h("p.banner", "This is the text that you left unsaved. ", h("button.quiet", { onclick: () => {
    [area.value, base] = [text, opened];
    forget();
    kept.remove();
  } }, "Discard it"));
  form(desk, {
    title, verb: "Save", body: [kept, above, area], saved: forget,
    wish: () => ({ base, ...wish(), text: area.value }),
    landed: () => location.assign(entryLink(wish().key)),
    refused: async (outcome, button) => (base = (await refused?.(base, outcome, button)) ?? base),
  }).classList.add("tall");
}

export function add(desk, kind) {
  const id = h("input", { placeholder: "Its id", "aria-label": "Id", autofocus: true, value: kind === "prompt" && "prompt", hidden: kind === "prompt" });
  writer(desk, {
    title: `Add a ${kind}`, text: BLANKS[kind], above: id,
    wish: () => ({ action: "add", key: [kind, id.value.trim()], base: desk.harness.number }),
  });
}

export function edit(desk, key, text) {
  /** After a clash: what the other author did, and the choice to overwrite it. Gives the base that does so. */
  async function refused(base, outcome, button) {
    const { latest } = await desk.live.get("harness");
    const theirs = (await desk.live.get("version", { version: latest, since: base })).diffs
      .filter((diff) => String(diff.key) === String(key));
    if (!theirs.length) return base;
    button.textContent = "Save over theirs";
    outcome.append(h("p.faint", "This is what changed while you wrote. Your text is as you left it."), ...diffs(theirs));
    return latest;
  }
  writer(desk, { title: `Edit ${say.entryName(key)}`, text, refused, wish: () => ({ action: "write", key }) });
}
