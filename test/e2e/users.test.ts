import { expect, test } from "vitest";
import { spawnAs, waitForAgents } from "../support/agents.ts";
import { meters, say, shell, steps } from "../support/model-server.ts";
import { API_KEY } from "../support/users.ts";
import { createWorld, succeeded } from "../support/world.ts";

// The other tests are only as good as these imitations, so plain Codex is run on each.

const TOKEN = expect.stringMatching(/^Bearer ey/);

test.each([
  [{ user: "chatgpt" }, "websocket", TOKEN],
  [{ user: "chatgpt", webSocket: false }, "http", TOKEN],
  [{ user: "apiKey" }, "websocket", `Bearer ${API_KEY}`],
  [{ user: "azure" }, "http", `Bearer ${API_KEY}`],
])(
  "a script sees whole requests, and its meters and errors arrive: %j",
  async (options, transport, authorization) => {
    const world = await createWorld({ ...options, install: false });
    const primary = { usedPercent: 42, windowMinutes: 300, resetsAt: 2_000_000_000 };
    world.script.root = steps(
      shell("echo first"),
      spawnAs("helper"),
      waitForAgents(),
      { items: [say("ANSWER")], headers: meters({ primary }) },
      { status: 400, body: JSON.stringify({ error: { message: "Scripted refusal" } }) },
    );
    const client = await world.connect();
    const thread = await client.start();
    await thread.turn("QUOKKA");
    await thread.turn("Again");

    const last = world.requests("root").at(-1);
    expect(world.requests("root")).toHaveLength(5);
    expect(last).toMatchObject({ transport, threadId: thread.id, headers: { authorization } });
    expect(last.text).toMatch(/QUOKKA.*echo first.*ANSWER.*Again/);
    expect(last.outputs).toHaveLength(3);
    expect(world.requests("child").map(({ threadId }) => threadId === thread.id)).toEqual([false]);
    expect(world.server.everything()).toContain("QUOKKA");
    const paramsOf = (name) =>
      client.events.filter(({ method }) => method === name).map(({ params }) => params);
    expect(
      paramsOf("account/rateLimits/updated").map(({ rateLimits }) => rateLimits.primary),
    ).toContainEqual({ usedPercent: 42, windowDurationMins: 300, resetsAt: primary.resetsAt });
    expect(paramsOf("turn/completed").at(-1).turn.error.message).toContain("Scripted refusal");
  },
);

test("a login has its plan's models and usage, and is renewed once when nearly expired", async () => {
  const models = (list) => list.filter(({ slug }) => slug.endsWith("luna"));
  const world = await createWorld({ user: "chatgpt", install: false, models });
  world.account.nearlyExpire();
  succeeded(await world.codex(["exec", "Hello"]));
  expect(world.account.refreshes).toEqual(["renewed"]);
  expect(world.account.isLoggedIn()).toBe(true);
  const client = await world.connect();
  const { data } = await client.request("model/list", {});
  expect(new Set(data.map(({ model }) => model.split("-").at(-1)))).toEqual(new Set(["luna"]));
  const { rateLimits } = await client.request("account/rateLimits/read");
  expect(rateLimits.primary.usedPercent).toBe(10);
});

test("a managed account gets the company's config and requirements", async () => {
  const bundle = {
    config: 'developer_instructions = "COMPANY RULE"',
    requirements: 'allowed_sandbox_modes = ["read-only", "workspace-write"]',
  };
  const world = await createWorld({ user: "managed", install: false, bundle });
  succeeded(await world.codex(["exec", "Hello"]));
  expect(world.requests("root")[0].text).toContain("COMPANY RULE");
  const { requirements } = await (await world.connect()).request("configRequirements/read");
  expect(requirements.allowedSandboxModes).toEqual(["read-only", "workspace-write"]);
});

test("a second provider gets the run that picks it", async () => {
  const world = await createWorld({ user: "chatgpt", install: false });
  const other = await world.addProvider("other");
  succeeded(await world.codex(["exec", "-c", "model_provider=other", "QUOKKA"]));
  expect(other.everything()).toContain("QUOKKA");
  expect(world.server.everything()).not.toContain("QUOKKA");
});
