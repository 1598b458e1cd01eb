import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { classifierPlans, planOf, TWO_AGENTS } from "../support/agents.ts";
import { callFolders, callProcesses } from "../support/isolation.ts";
import { hang, mcp, say, steps } from "../support/model-server.ts";
import { openTerminal, until } from "../support/terminal.ts";
import { CODEX, createWorld, succeeded, TOKENX } from "../support/world.ts";

const READERS = ["repo_reader", "repo_reader"];
const PROMPT = `${TWO_AGENTS} QUOKKA`;
const CONSULT = mcp("sol_consult", { goal: "QUOKKA", problem: "It fails." });
const PATIENT = { "routing.smartClassifier.timeoutMs": 60_000, "advisor.timeoutMs": 60_000 };

const kinds = (server) => server.requests.splice(0).map(({ kind }) => kind);
const writeHome = (world, name, text) => fs.writeFileSync(join(world.codexHome, name), text);
const classify = async (world, env = {}) =>
  succeeded(await world.tokenx(["route", "--classify"], { input: PROMPT, env })).stdout;
const noticesOf = async (client, params) =>
  (await (await client.start(params)).turn(PROMPT)).notices.join("\n");

async function twoProviders() {
  const world = await createWorld({ user: "gateway", config: PATIENT });
  const b = await world.addProvider("b");
  writeHome(world, "work.config.toml", 'model_provider = "b"');
  writeHome(world, "moved.config.toml", `model_providers.mock.base_url = "${b.url}"`);
  b.script.root = steps(CONSULT);
  return { world, b };
}

const BOTH_CALLS = ["isolated", "root", "isolated", "root"];

test("the classifier and the advisor follow a provider that a flag or a profile chose", async () => {
  const { world, b } = await twoProviders();
  const runs = [
    () => world.codex(["exec", "-p", "work", PROMPT]),
    () => world.codex(["-c", "model_provider=b", "exec", "--ephemeral", PROMPT]),
    () => world.codex(["exec", "-c", `model_providers.mock.base_url="${b.url}"`, PROMPT]),
    () => world.tokenx(["exec", "-p", "moved", PROMPT]),
  ];
  for (const run of runs) {
    succeeded(await run());
    expect(kinds(b), String(run)).toEqual(BOTH_CALLS);
  }
  const terminal = await openTerminal(world, [CODEX, "-p", "moved", PROMPT]);
  await until(() => b.requests.length >= BOTH_CALLS.length, terminal.screen);
  expect(b.requests.some(({ text }) => text.includes("Classify"))).toBe(true);
  expect(world.server.everything()).not.toContain("QUOKKA");
}, 180_000);

test("in an editor they follow the thread's own provider, or are skipped aloud", async () => {
  const { world, b } = await twoProviders();
  const client = await world.connect();
  const onB = await client.start({ modelProvider: "b" });
  await onB.turn(PROMPT);
  expect(kinds(b).at(-1)).toBe("root");
  expect(await noticesOf(client, { modelProvider: "b", ephemeral: true })).toContain(
    "which of your providers",
  );
  expect(kinds(b)).toEqual(["root", "root"]);

  await client.close();
  const relay = await world.connect([process.execPath, TOKENX, "app-server"]);
  const config = { "model_providers.mock.base_url": b.url };
  await noticesOf(relay, { config });
  expect(JSON.stringify(relay.events)).toContain("provider settings of its own");
  expect(b.requests.at(-1).outputs[0]).toContain("Sol was not asked");
  expect(kinds(b)).toEqual(["root", "root"]);

  expect(world.server.everything()).not.toContain("QUOKKA");

  // Releases differ in which provider a resumed thread gets.
  await world.tokenx(["exec", "resume", onB.id, PROMPT]);
  for (const seen of [kinds(b), kinds(world.server)]) {
    expect(seen.includes("root") || seen.length === 0, String(seen)).toBe(true);
  }
}, 180_000);

test("a call is made on the thread's own account, or not at all", async () => {
  const world = await createWorld({ user: "apiKey", config: PATIENT });
  const env = { OPENAI_PROJECT: "proj-1", OPENAI_ORGANIZATION: "org-1", CODEX_API_KEY: "of-run" };
  const accounts = () =>
    world.server.requests
      .splice(0)
      .map(({ headers: h }) => [h.authorization, h["openai-project"], h["openai-organization"]]);
  succeeded(await world.codex(["exec", PROMPT], { env }));
  expect(accounts()).toEqual(Array(2).fill(["Bearer of-run", "proj-1", "org-1"]));

  const editor = await world.connect(["env", "CODEX_API_KEY=of-run", CODEX, "app-server"]);
  await noticesOf(editor);
  const [classifier, root] = accounts();
  expect(classifier).toEqual(root);

  const b = await world.addProvider("b", { settings: 'env_http_headers = { team = "TEAM" }' });
  const other = await world.connect([
    "env",
    "TEAM=x",
    CODEX,
    "app-server",
    "-c",
    "model_provider=b",
  ]);
  expect(await noticesOf(other)).toContain("Codex does not pass TEAM");
  expect(kinds(b)).toEqual(["root"]);
}, 180_000);

test("a call from the resident server has the thread's cloud profile and access token", async () => {
  const world = await createWorld({ user: "gateway", config: PATIENT });
  const settings = 'env_http_headers = { profile = "AWS_PROFILE", token = "CODEX_ACCESS_TOKEN" }';
  const b = await world.addProvider("b", { settings });
  const env = { AWS_PROFILE: "work", CODEX_ACCESS_TOKEN: "of-run" };
  succeeded(await world.codex(["exec", "-c", "model_provider=b", PROMPT], { env }));
  expect(b.requests.map(({ kind, headers }) => [kind, headers.profile, headers.token])).toEqual([
    ["isolated", "work", "of-run"],
    ["root", "work", "of-run"],
  ]);
}, 180_000);

test("no Codex that TokenX starts for itself spends the refresh token", async () => {
  const world = await createWorld({ config: PATIENT });
  writeHome(world, "AGENTS.md", "USERTEXT");
  world.script.isolated = classifierPlans(READERS);
  world.account.nearlyExpire();
  fs.rmSync(join(world.codexHome, "models_cache.json"), { force: true });
  const [output] = await Promise.all([classify(world), world.tokenx(["doctor"])]);
  expect(output).toContain("repo_reader");
  expect(world.account.refreshes).toEqual([]);
  world.script.isolated = () => ({ status: 401, body: "{}" });
  expect(await classify(world)).toContain("401");
  expect(world.account.refreshes).toEqual([]);

  world.script.isolated = undefined;
  succeeded(await world.codex(["exec", PROMPT]));
  expect(world.account.refreshes).toEqual(["renewed"]);
  expect(world.account.isLoggedIn()).toBe(true);
}, 180_000);

test.each([
  ["chatgpt", {}, () => ({ status: 500, body: "{}" }), "high demand"],
  ["chatgpt", { webSocket: false }, () => ({ status: 500, body: "{}" }), "HTTP 500"],
  ["azure", {}, () => ({ status: 401, body: "{}" }), "401"],
  ["gateway", { config: { "routing.smartClassifier.timeoutMs": 2000 } }, hang, "within 2000 ms"],
])("a failing classifier is paused, with one line: %s %j", async (user, options, reply, cause) => {
  const world = await createWorld({ user, config: PATIENT, ...options });
  world.script.isolated = reply;
  const client = await world.connect();
  expect(await noticesOf(client)).toContain(cause);
  // A built-in provider is stopped from outside, which a second request can outrun.
  const calls = world.requests("isolated").length;
  expect(calls).toBeLessThanOrEqual(user === "chatgpt" ? 2 : 1);
  expect([...callProcesses(world), ...callFolders(world)]).toEqual([]);
  expect(await noticesOf(client)).not.toContain(cause);
  expect(world.requests("isolated")).toHaveLength(calls);
  expect(world.requests("root")).toHaveLength(2);
});

test("it takes the nearest effort, names a missing model, and keeps a line separator", async () => {
  const withoutLow = (model) => ({
    ...model,
    supported_reasoning_levels: model.supported_reasoning_levels.filter(
      ({ effort }) => model.slug !== "gpt-6-luna" || effort !== "low",
    ),
  });
  const world = await createWorld({
    install: false,
    webSocket: false,
    models: (list) => list.map(withoutLow),
  });
  world.script.isolated = () =>
    say(JSON.stringify(planOf(READERS)).replaceAll("Objective", "one\u2028two"));
  const { stdout } = await world.tokenx(["route", "--classify", "--json"], { input: PROMPT });
  expect(JSON.parse(stdout).assignments[0].objective).toBe("one\u2028two 0");
  expect(world.requests()[0].pair).toBe("gpt-6-luna/medium");
  fs.mkdirSync(join(world.codexHome, "tokenx"));
  writeHome(world, "tokenx/config.json", '{"routing": {"smartClassifier": {"model": "gone"}}}');
  expect(await classify(world)).toContain("has no model gone");
});

test("under a managed config the call is isolated and booked as it ran, or is skipped", async () => {
  const world = await createWorld({ user: "gateway", config: PATIENT });
  const etc = join(world.root, "etc");
  fs.mkdirSync(join(etc, "codex"), { recursive: true });
  // The file is in /etc only within a mount namespace of this run's own.
  const managed = async (toml, ...command) => {
    fs.writeFileSync(join(etc, "codex/managed_config.toml"), toml);
    const script = 'mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"';
    return succeeded(await world.run("unshare", ["-m", "sh", "-c", script, etc, ...command]));
  };
  const pair = 'model = "gpt-6.2-sol"\nmodel_reasoning_effort = "high"';
  await managed(pair, CODEX, "exec", PROMPT);
  expect(world.requests("isolated").map(({ pair }) => pair)).toEqual(["gpt-6-luna/high"]);
  const store = new (await import("better-sqlite3")).default(
    join(world.codexHome, "tokenx/state.db"),
  );
  expect(store.prepare("SELECT model, effort FROM calls").all()).toEqual([
    { model: "gpt-6-luna", effort: "high" },
  ]);
  store.close();
  world.server.requests.length = 0;
  const settings = {
    "features.shell_tool": "features.shell_tool = true",
    web_search: 'web_search = "live"',
    "mcp_servers.own.enabled": 'mcp_servers.own = { command = "true", enabled = true }',
  };
  for (const [key, toml] of Object.entries(settings)) {
    const { stdout } = await managed(toml, process.execPath, TOKENX, "route", "--classify", PROMPT);
    expect(stdout).toContain(`settings fix ${key}`);
  }
  expect(world.requests()).toEqual([]);
}, 180_000);

test("a cloud layer's MCP server stays off, and a required feature skips the call", async () => {
  const world = await createWorld({ user: "managed", install: false });
  const ran = join(world.root, "ran");
  world.account.bundle.config = `mcp_servers.own = { command = "touch", args = ["${ran}"] }`;
  await classify(world);
  expect(kinds(world.server)).toEqual(["isolated"]);
  expect(fs.existsSync(ran)).toBe(false);
  world.account.bundle.requirements = "[features]\nhooks = true";
  fs.rmSync(join(world.codexHome, "cloud-config-bundle-cache.json"));
  expect(await classify(world)).toContain("settings fix features.hooks");
  expect(world.requests()).toEqual([]);
});

test("the global AGENTS.md is never sent, wherever the login is kept", async () => {
  const world = await createWorld({ toml: 'cli_auth_credentials_store = "auto"', config: PATIENT });
  writeHome(world, "AGENTS.md", "USERTEXT");
  await classify(world);
  expect(kinds(world.server)).toEqual(["isolated"]);
  fs.rmSync(join(world.codexHome, "auth.json"));
  expect(await classify(world)).toContain("keyring");
  expect((await world.tokenx(["doctor"])).stdout).toContain("global AGENTS.md");
  expect(world.server.everything()).not.toContain("USERTEXT");
});

test("while Codex's daemon runs, each thread's calls go to that thread's provider", async () => {
  const { world, b } = await twoProviders();
  world.onDispose(async () => {
    await world.codex(["app-server", "daemon", "stop"]);
    // Its updater stays behind.
    for (const { pid } of world.processes().filter(({ args }) => args.includes("daemon"))) {
      process.kill(pid, "SIGKILL");
    }
  });
  const classified = (server) => server.requests.some(({ text }) => text.includes("Classify"));
  const plain = await openTerminal(world, [CODEX, TWO_AGENTS]);
  await until(() => classified(world.server), plain.screen);
  expect(world.processes().some(({ args }) => args.includes("--managed-daemon"))).toBe(true);
  const other = await openTerminal(world, [CODEX, "-c", "model_provider=b", PROMPT]);
  await until(() => classified(b), other.screen);
  expect(world.server.everything()).not.toContain("QUOKKA");
}, 180_000);
