// Numbers and names as the page says them.

const format = new Intl.NumberFormat("en-US");
export const number = (value) => format.format(value);

export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

export const presses = (value) => count(value, "press", "presses");

export function dollars(usd) {
  const digits = usd > 0 && usd < 0.1 ? 4 : 2;
  return `$${usd.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits })}`;
}

export function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return minutes ? `${minutes} min` : `${Math.round(seconds)} s`;
  return `${Math.floor(minutes / 60)} h ${String(minutes % 60).padStart(2, "0")}`;
}

export const place = ([location, x, y]) => (x === null ? location : `${location} (${x}, ${y})`);

export const entryName = ([kind, id]) => (kind === "prompt" ? "prompt" : `${kind} ${id}`);

export const milestone = (name) => name.replaceAll("_", " ");

const AUTHORS = { start: "the start", refiner: "the Refiner", person: "a person", skill: "a skill", subagent: "a sub-agent" };
export const author = (name) => AUTHORS[name] ?? `the ${name}`;

/** A run's state in a word. Waiting and stalled runs are both `running` to the journal. */
export function state(status) {
  if (status.state !== "running") return status.state;
  if (status.reason.startsWith("waiting")) return "waiting";
  return hasStalled(status) ? "stalled" : "running";
}

export const hasStalled = (status) => status.warnings.some((each) => each.startsWith("no progress"));
