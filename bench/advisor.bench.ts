import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MAX_EVIDENCE_CHARS } from "../src/advisor/fields.ts";
import { classifierPlans, TWO_AGENTS } from "../test/support/agents.ts";
import { mcp, say, steps } from "../test/support/model-server.ts";
import { createWorld, succeeded } from "../test/support/world.ts";
import { median, printTable } from "./measure.ts";
import { largePrompt } from "./worlds.ts";

const ROUNDS = 15;
const BASELINE = "a plain `codex exec`, for scale";

/** What a consult and a classifier call add, as Codex times them, when the model answers at once. */
export default async function advisor(): Promise<void> {
  const plain = await createWorld({ user: "gateway", install: false });
  const world = await createWorld({ user: "gateway", toml: 'model = "gpt-6-luna"' });
  const client = await world.connect();
  const instructions = join(world.codexHome, "AGENTS.md");
  let serial = 0;

  const consult = async (evidence: string): Promise<number> => {
    world.script.isolated = () => say("Check the token.");
    world.script.root = steps(
      mcp("sol_consult", { goal: `Goal ${++serial}`, problem: "Fails", evidence }),
    );
    await (await client.start({ ephemeral: true })).turn("Fix the typo in the README.");
    const { item } = client.events.findLast(
      ({ params }) => params?.item?.type === "mcpToolCall",
    ).params;
    if (item.status !== "completed") throw new Error(`The consult ${item.status}.`);
    return item.durationMs;
  };
  const jobs: Record<string, () => Promise<number>> = {
    async [BASELINE]() {
      const start = performance.now();
      succeeded(await plain.codex(["exec", "--ephemeral", "--disable", "plugins", "Hello"]));
      return performance.now() - start;
    },
    consult: () => consult("HTTP 401 in src/a.ts"),
    "consult, evidence at the limit": () =>
      consult(largePrompt(MAX_EVIDENCE_CHARS).slice(0, MAX_EVIDENCE_CHARS)),
    async "consult, with a global AGENTS.md"() {
      writeFileSync(instructions, "Be brief.");
      return consult("HTTP 401 in src/a.ts").finally(() => rmSync(instructions));
    },
    async "prompt hook with the classifier"() {
      world.script.isolated = classifierPlans(["repo_reader", "repo_reader"]);
      world.script.root = undefined;
      const thread = await client.start({ ephemeral: true });
      await thread.turn("Fix the typo in the README.");
      const { hooks } = await thread.turn(TWO_AGENTS);
      return hooks.find(({ eventName }) => eventName === "userPromptSubmit").durationMs;
    },
  };

  const rows = Object.entries(jobs).map(([name, job]) => ({
    name,
    job,
    bytes: 0,
    times: [] as number[],
  }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const row of rows) {
      row.times.push(await row.job());
      const request =
        row.name === BASELINE ? plain.requests().at(-1) : world.requests("isolated").at(-1);
      row.bytes = request.bytes;
    }
  }
  const baseline = median(rows[0]?.times ?? []);
  printTable([
    ["", "median ms", "× plain", "request bytes"],
    ...rows.map(({ name, times, bytes }) => [name, median(times), median(times) / baseline, bytes]),
  ]);
}
