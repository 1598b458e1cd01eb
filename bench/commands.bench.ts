import { spawnSync } from "node:child_process";
import { promptEvent, sendHook, spawnEvent } from "../test/support/agents.ts";
import { TOKENX } from "../test/support/world.ts";
import { median, printTable } from "./measure.ts";
import { bothWorlds, largePrompt, SMALL_PROMPTS } from "./worlds.ts";

const ROUNDS = 41;
const SLOW_ROUNDS = 3;

const hook = (event: object, expected = "{}") => ({ args: ["hook"], event, expected });
const lifecycle = (hook_event_name: string, fields: object) => hook({ hook_event_name, ...fields });
const command = (line: string, input?: string) => ({ args: line.split(" "), input });
const slow = (line: string, input?: string) => ({ ...command(line, input), rounds: SLOW_ROUNDS });

const batch = Array.from({ length: 10_000 }, (_, id) =>
  JSON.stringify({ id, prompt: `${SMALL_PROMPTS[id % SMALL_PROMPTS.length]} ${id}` }),
).join("\n");

// In the order of a turn, so that each hook finds the state that it would find in Codex.
const CASES = {
  "hook: SessionStart": lifecycle("SessionStart", { source: "startup" }),
  "hook: prompt (not installed this way)": hook(promptEvent(SMALL_PROMPTS[1]), "{"),
  "hook: spawn, allowed": hook(
    spawnEvent("helper", {
      tool_input: { task_name: "helper", message: "Go.", model: "gpt-6.3-astra" },
    }),
    '"allow"',
  ),
  "hook: spawn, denied": hook(spawnEvent("helper"), '"deny"'),
  "hook: SubagentStart": lifecycle("SubagentStart", { agent_id: "a" }),
  "hook: SubagentStop": lifecycle("SubagentStop", { agent_id: "a" }),
  "hook: SessionEnd": lifecycle("SessionEnd", { reason: "other" }),
  "--help": command("--help"),
  route: command("route --json", SMALL_PROMPTS[1]),
  pin: command("pin sol/high --session s1"),
  explain: command("explain --session s1"),
  clear: command("clear --session s1"),
  cleanup: command("cleanup --session s1"),
  "config show": command("config show"),
  "config set": command("config set ledger.maxAgeDays 90"),
  assignment: command("assignment --role repo_reader --task Look"),
  "route, 5 MB": slow("route --json", largePrompt(5_000_000)),
  "route --batch, 10,000 lines": slow("route --batch", batch),
  doctor: slow("doctor"),
  uninstall: slow("uninstall"),
  install: slow("install"),
  update: slow("update"),
};

/** Each command hook and command as a whole process, against `node -e 0`. */
export default async function commands(): Promise<void> {
  const worlds = await bothWorlds();
  for (const world of worlds) {
    // As in a real thread, the resident server holds the store open.
    await (await (await world.connect()).start()).turn("continue");
    await sendHook(world, promptEvent("continue"));
  }
  const empty: number[] = [];
  const samples = worlds.map(() => new Map(Object.keys(CASES).map((name) => [name, []])));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, { args, event, input, expected = "", rounds = ROUNDS }] of Object.entries(
      CASES,
    )) {
      if (round >= rounds) continue;
      for (const [index, world] of worlds.entries()) {
        const base = { session_id: "s1", turn_id: `t${round}`, model: "gpt-6.2-sol" };
        const stdin = event ? JSON.stringify({ ...base, ...event }) : input;
        samples[index].get(name).push(time(world, [TOKENX, ...args], stdin, expected));
      }
      empty.push(time(worlds[0], ["-e", "0"], "", ""));
    }
  }
  console.log(`\nnode -e 0: ${median(empty).toFixed(1)} ms`);
  printTable([
    ["× node -e 0, medians", "empty store", "1M rows"],
    ...Object.keys(CASES).map((name) => [
      name,
      ...samples.map((times) => median(times.get(name)) / median(empty)),
    ]),
  ]);
}

function time({ env, cwd }, args: string[], input: string | undefined, expected: string): number {
  const start = performance.now();
  const run = spawnSync(process.execPath, args, { env, cwd, input, maxBuffer: 2 ** 26 });
  const elapsed = performance.now() - start;
  if (run.status === 0 && run.stdout.includes(expected)) return elapsed;
  throw new Error(`${args.join(" ")} went wrong: ${run.stdout}${run.stderr}`);
}
