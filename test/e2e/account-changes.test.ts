import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TWO_AGENTS } from "../support/agents.ts";
import { LUNA, pairsOf, TYPO } from "../support/launchers.ts";
import { API_KEY } from "../support/users.ts";
import { CODEX, createWorld, succeeded, TOKENX } from "../support/world.ts";

const PATIENT = { "routing.smartClassifier.timeoutMs": 60_000 };
const EDITORS = [
  ["plain Codex", [CODEX, "app-server"]],
  ["the relay", [process.execPath, TOKENX, "app-server"]],
];

function edit(world, name, change) {
  const path = join(world.codexHome, name);
  fs.writeFileSync(path, change(fs.readFileSync(path, "utf8")));
}

test.each(EDITORS)(
  "under %s, no call follows an address or a key that was changed under a running thread",
  async (_, command) => {
    const world = await createWorld({ user: "apiKey", config: PATIENT });
    const client = await world.connect(command);
    const thread = await client.start();
    const turn = async () => {
      await thread.turn(TWO_AGENTS);
      return world.server.requests.splice(0).map(({ kind }) => kind);
    };
    await thread.turn(TYPO);
    world.server.requests.length = 0;
    const other = await world.addProvider("other");
    expect(await turn()).toEqual(["isolated", "root"]);

    edit(world, "config.toml", (text) => text.replace(world.server.url, other.url));
    expect(await turn()).toEqual(["root"]);
    expect(other.everything()).not.toContain("subagents");
    expect(JSON.stringify(client.events)).toContain("settings changed while Codex ran");

    edit(world, "config.toml", (text) => text.replace(other.url, world.server.url));
    edit(world, "auth.json", (text) => text.replace(API_KEY, "key-of-another-account"));
    expect(await turn()).toEqual(["root"]);
    expect(JSON.stringify(client.events)).toContain("login changed while Codex ran");
  },
);

function editClaims(world, name, change) {
  edit(world, "auth.json", (text) => {
    const auth = JSON.parse(text);
    const [head, claims, tail] = auth.tokens[name].split(".");
    const body = Buffer.from(change(Buffer.from(claims, "base64url").toString()));
    auth.tokens[name] = [head, body.toString("base64url"), tail].join(".");
    return JSON.stringify(auth);
  });
}

test.each(["apiKey", "chatgpt"])(
  "a new thread of a Codex that has kept its old login gets no call on the new one: %s",
  async (user) => {
    const world = await createWorld({ user, config: PATIENT });
    const turn = async (client) => {
      const { notices } = await (await client.start()).turn(TWO_AGENTS);
      return [world.server.requests.splice(0).map(({ kind }) => kind), notices.join()];
    };
    const called = [["isolated", "root"], expect.any(String)];
    const client = await world.connect();
    expect(await turn(client)).toEqual(called);
    if (user === "chatgpt") {
      editClaims(world, "access_token", (text) => text.replace('"generation":0', '"generation":1'));
      expect(await turn(client)).toEqual(called);
      editClaims(world, "id_token", (text) => text.replace("user-1", "user-2"));
    } else edit(world, "auth.json", (text) => text.replace(API_KEY, "key-of-another-account"));
    expect(await turn(client)).toEqual([["root"], expect.stringContaining("login changed")]);
    expect(await turn(await world.connect())).toEqual(called);
  },
);

/** As after a long holiday: the token is past its time, and the company's settings are not cached. */
function expire(world) {
  world.account.nearlyExpire();
  editClaims(world, "access_token", (text) => text.replace(/"exp":\d+/, '"exp":1000000000'));
  fs.rmSync(join(world.codexHome, "cloud-config-bundle-cache.json"), { force: true });
}

test("an expired business login is renewed once, before any command needs it", async () => {
  const world = await createWorld({ user: "managed", install: false });
  world.write(".codex/tokenx.json", "{}");
  for (const args of [["install"], ["doctor"], ["route", TYPO], ["exec", TYPO], ["uninstall"]]) {
    expire(world);
    succeeded(await world.tokenx(args));
    expect(world.account.refreshes.splice(0), args[0]).toEqual(["renewed"]);
  }
  expect(pairsOf(world)).toEqual([LUNA]);
}, 180_000);

test("a renewal is shared by commands that start at once, and outlives the one that began it", async () => {
  const world = await createWorld({ config: PATIENT });
  expire(world);
  const runs = [1, 2].map(() => world.tokenx(["exec", TWO_AGENTS]));
  for (const run of await Promise.all(runs)) succeeded(run);
  expect(world.account.refreshes).toEqual(["renewed"]);
  const tokens = world.requests().map(({ headers }) => headers.authorization);
  expect([tokens.length, new Set(tokens).size]).toEqual([4, 1]);

  expire(world);
  const onSpawn = ({ pid }) => {
    world.account.onRefresh = () => process.kill(-pid, "SIGKILL");
  };
  expect((await world.tokenx(["doctor"], { detached: true, onSpawn })).signal).toBe("SIGKILL");
  await expect.poll(world.account.isLoggedIn).toBe(true);
});
