import { sized } from "./context.ts";
import { say } from "./model-server.ts";
import { openCodex, until } from "./terminal.ts";
import { createWorld, TOKENX } from "./world.ts";

export const LUNA = "gpt-6-luna/medium";
export const SOL_LOW = "gpt-6.2-sol/low";
export const SOL_DEEP = "gpt-6.2-sol/xhigh";
export const TERRA_HIGH = "gpt-6.1-terra/high";

export const TYPO = "Fix the typo in README.md";
export const RENAME = "Rename the variable tmp to total in sum.js";
export const RACE = "Fix the race condition between the two queue workers";
export const PIN = "Keep using Terra/high for this thread";

/** A world in which the local rules alone decide. */
export const createQuietWorld = ({ config = {}, ...options } = {}) =>
  createWorld({ ...options, config: { "routing.smartClassifier.enabled": false, ...config } });

/** The requests of the user's own turns: no titles, no classifier calls, no children. */
export const turnsOf = (world) =>
  world
    .requests()
    .filter(({ kind, body }) => kind === "review" || (kind === "root" && !body.text?.format));

export const pairsOf = (world) => turnsOf(world).map(({ pair }) => pair);

/** A script whose replies report a thread of this size. */
export const contextOf = (tokens) => () => sized(tokens, say("done"));

/** `tokenx app-server`, driven as an editor drives it. */
export async function connectRelay(world, args = []) {
  const editor = await world.connect([process.execPath, TOKENX, "app-server", ...args]);
  const notices = () =>
    editor.events
      .flatMap(({ params }) => [
        params?.message,
        ...(params?.run?.entries ?? []).map((e) => e.text),
      ])
      .filter((text) => text?.startsWith("TokenX"));
  return { ...editor, notices };
}

/** `tokenx codex` at its prompt. `turn` types a line, and returns its first request once it is idle. */
export async function openUi(world, args = [], options = {}) {
  const ui = await openCodex(world, args, options);
  await ui.shows(/GPT-\d\S* \w+.* · /i);
  const idle = () => until(async () => !/esc to interrupt/i.test(await ui.screen()));
  return {
    ...ui,
    idle,
    async turn(text) {
      const before = turnsOf(world).length;
      await ui.type(text);
      const request = await until(() => turnsOf(world)[before], ui.screen);
      await until(() => request.usage);
      await idle();
      return request;
    },
    async quit() {
      await ui.type("/quit");
      return Number((await ui.shows(/\[exit (\d+)\]/))[1]);
    },
  };
}
