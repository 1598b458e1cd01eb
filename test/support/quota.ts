import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { meters } from "./model-server.ts";

/** A reply that costs this many cents on Sol, all in output, so that the thread stays small. */
export const costing = (cents, ...items) => ({
  items,
  usage: { input_tokens: 5, output_tokens: cents * 1000 - 1, total_tokens: cents * 1000 + 4 },
});

export const inSeconds = (seconds) => Math.ceil(Date.now() / 1000) + seconds;

/** The provider's refusal at the plan's usage limit, with the meter's headers or without. */
export const usageLimit = (resetsAt, { metered = true } = {}) => ({
  status: 429,
  headers: metered ? meters({ primary: { usedPercent: 100, windowMinutes: 300, resetsAt } }) : {},
  body: JSON.stringify({ error: { type: "usage_limit_reached", resets_at: resetsAt } }),
});

export const wrapUpsIn = ({ text }) => text.split("Wrap up now").length - 1;

export const sleepsOf = (world) => world.processes().filter(({ args }) => args[0] === "sleep");

export const goalStatus = async (client, { id }) =>
  (await client.request("thread/goal/get", { threadId: id })).goal.status;

/** Lets a test move the wall clock of TokenX's processes and leave their timers, as a sleep does. */
export function sleepingClock(world) {
  const [script, file] = ["clock.cjs", "slept"].map((name) => join(world.root, name));
  writeFileSync(file, "0");
  const slept = `Number(require("node:fs").readFileSync(${JSON.stringify(file)}, "utf8"))`;
  writeFileSync(script, `const now = Date.now; Date.now = () => now() + ${slept};`);
  world.env.NODE_OPTIONS = `--require=${script}`;
  return (seconds) => writeFileSync(file, String(seconds * 1000));
}
