import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { startAppServer } from "../../src/codex/app-server/process.ts";
import { packagePath } from "../../src/system/paths.ts";
import { startModelServer } from "./model-server.ts";
import { providerTable, USERS } from "./users.ts";

/** `TOKENX_TEST_CLI` runs the suite on an installed package. */
export const TOKENX = process.env.TOKENX_TEST_CLI ?? packagePath("bin/tokenx.js");
/** `TOKENX_TEST_CODEX` runs the suite on another Codex release. */
export const CODEX = process.env.TOKENX_TEST_CODEX ?? packagePath("node_modules/.bin/codex");

const cleanups = [];

export async function disposeWorlds() {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

/**
 * A fresh home, a trusted git project and a scripted model server, for the real Codex binary.
 * `world.script` maps a request's kind (root, child, review, isolated) to its script, and
 * `world.server` shows what arrived (see `startModelServer`).
 *
 * `user` is one of:
 * - "chatgpt" (the default): a ChatGPT login on the built-in provider, over HTTPS and WebSocket.
 * - "managed": the same on a business plan. `bundle: { config, requirements }` is the company's TOML.
 * - "apiKey": the built-in provider with the key `API_KEY`.
 * - "azure": a provider named Azure, whose key `API_KEY` is in AZURE_OPENAI_API_KEY.
 * - "gateway": a provider `mock`, named `providerName`, with no key and no retries.
 * All but the last have a workspace-write sandbox, no CODEX_HOME and Codex's own retries.
 *
 * With a login, `models` edits the list that the plan offers, `plan` names the plan, and
 * `world.account` holds the tokens, their refreshes and the usage (see `createAccount`).
 * `webSocket: false` makes the built-in provider fall back to POST.
 * `toml` goes at the top of config.toml, `tables` at its end. `config` is TokenX's own.
 * `linkedHome` makes ~/.codex a symlink. `world.addProvider(id)` starts a second provider.
 */
export async function createWorld({
  user = "chatgpt",
  install = true,
  config = {},
  toml = "",
  tables = "",
  homeName = "home",
  linkedHome = false,
  ...userOptions
} = {}) {
  // Not /tmp, which Codex's sandbox leaves writable.
  const root = fs.realpathSync(fs.mkdtempSync("/var/tmp/tx-"));
  cleanups.push(() => fs.rmSync(root, { recursive: true, force: true, maxRetries: 10 }));
  const home = join(root, homeName);
  const codexHome = join(home, ".codex");
  const cwd = join(root, "project");
  const realHome = linkedHome ? join(home, "dotfiles/codex") : codexHome;
  for (const folder of [realHome, cwd]) fs.mkdirSync(folder, { recursive: true });
  if (linkedHome) fs.symlinkSync("dotfiles/codex", codexHome);
  execFileSync("git", ["init", "-q", cwd]);

  const script = {};
  const { server, account, ...own } = await USERS[user]({
    ...userOptions,
    root,
    codexHome,
    codex: CODEX,
    script: (request) => script[request.kind]?.(request),
  });
  cleanups.push(server.close);
  const needsSandbox = user !== "gateway" && !/^(sandbox_mode|default_permissions) *=/m.test(toml);
  // Without the grace, a busy machine's first request lacks the tools of a slow MCP server.
  fs.writeFileSync(
    join(codexHome, "config.toml"),
    `${/^model *=/m.test(toml) ? "" : 'model = "gpt-6.2-sol"'}
${toml}
${own.toml}${needsSandbox ? '\nsandbox_mode = "workspace-write"' : ""}
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 30000

[analytics]
enabled = false

[projects.${JSON.stringify(cwd)}]
trust_level = "trusted"

${own.tables ?? ""}${tables}`,
  );

  const PATH = [dirname(CODEX), dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter);
  const env = { HOME: home, PATH, LANG: "C.UTF-8", ...own.env };
  const run = (command, args, options = {}) =>
    runProcess(command, args, { cwd, ...options, env: { ...env, ...options.env } });

  const world = {
    root,
    home,
    codexHome,
    cwd,
    env,
    server,
    account,
    script,
    run,
    onDispose: (cleanup) => cleanups.push(cleanup),
    requests: (kind) => server.requests.filter((request) => !kind || request.kind === kind),
    tokenx: (args, options) => run(process.execPath, [TOKENX, ...args], options),
    codex: (args, options) => run(CODEX, args, options),
    write(path, text) {
      fs.mkdirSync(dirname(join(cwd, path)), { recursive: true });
      fs.writeFileSync(join(cwd, path), text);
    },
    read: (path) => fs.readFileSync(join(cwd, path), "utf8"),
    async configure(settings) {
      for (const [key, value] of Object.entries(settings)) {
        const text = typeof value === "string" ? value : JSON.stringify(value);
        succeeded(await world.tokenx(["config", "set", key, text]));
      }
    },
    /** Adds a provider to config.toml, and returns its server, which has a `script` of its own. */
    async addProvider(id, { name = id, settings = "" } = {}) {
      const script = {};
      const other = await startModelServer((request) => script[request.kind]?.(request));
      cleanups.push(other.close);
      const table = providerTable(id, name, other.url, settings);
      fs.appendFileSync(join(codexHome, "config.toml"), `\n${table}`);
      return { ...other, script };
    },
    /** Every byte in TokenX's own folder. */
    stateBytes: () =>
      fs
        .readdirSync(join(codexHome, "tokenx"), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => fs.readFileSync(join(entry.parentPath, entry.name), "latin1"))
        .join("\n"),
    /** The running processes that this world started, known by their home. Linux only. */
    processes: () => processesOf(root),
    /** A copy of the package outside the checkout, which a test may damage. Returns its command. */
    copyPackage(copy) {
      for (const part of ["bin", "dist", "hooks", "skills", "package.json"]) {
        fs.cpSync(packagePath(part), join(copy, part), { recursive: true });
      }
      fs.symlinkSync(fs.realpathSync(packagePath("node_modules")), join(copy, "node_modules"));
      return join(copy, "bin/tokenx.js");
    },
    /** Lists the hooks that match, and trusts them unless told only to look. */
    async trustHooks(matches, { onlyLook = false } = {}) {
      const client = await world.connect();
      const hooks = (await client.request("hooks/list", { cwds: [cwd] })).data[0].hooks.filter(
        matches,
      );
      const value = Object.fromEntries(
        hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]),
      );
      const edits = [{ keyPath: "hooks.state", mergeStrategy: "upsert", value }];
      if (!onlyLook) await client.request("config/batchWrite", { edits });
      await client.close();
      return hooks;
    },
    connect: (command = [CODEX, "app-server"]) => connect(world, command),
  };
  if (install) succeeded(await world.tokenx(["install"]));
  await world.configure(config);
  return world;
}

export function succeeded(result) {
  if (result.code !== 0) throw new Error(`Exit ${result.code}: ${result.stdout}${result.stderr}`);
  return result;
}

function processesOf(root) {
  return fs.readdirSync("/proc").flatMap((pid) => {
    try {
      const [env, args] = ["environ", "cmdline"].map((name) =>
        fs.readFileSync(`/proc/${Number(pid)}/${name}`, "utf8").split("\0"),
      );
      return env.some((pair) => pair.replace(/^CODEX_/, "").startsWith(`HOME=${root}/`))
        ? { pid: Number(pid), args: args.slice(0, -1) }
        : [];
    } catch {
      return [];
    }
  });
}

async function runProcess(command, args, { input = "", onSpawn, ...options }) {
  const child = spawn(command, args, options);
  cleanups.push(() => void child.kill("SIGKILL"));
  onSpawn?.(child);
  const result = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      result[name] += chunk;
    });
  }
  child.stdin.on("error", () => {}).end(input);
  const [code, signal] = await once(child, "close");
  return { ...result, code, signal };
}

/** Drives Codex as an editor does, for threads of several turns. */
async function connect(world, command) {
  const events = [];
  const listeners = new Set();
  const server = await startAppServer({
    command,
    env: world.env,
    onMessage(message) {
      events.push(message);
      for (const listener of listeners) listener(message);
    },
  });
  cleanups.push(server.close);

  const waitFor = (matches) =>
    events.find(matches) ??
    new Promise((resolve) => listeners.add((message) => matches(message) && resolve(message)));

  const threadOf = ({ thread: { id } }) => {
    const finished = async (turnId) => {
      await waitFor(
        ({ method, params }) => method === "turn/completed" && params.turn.id === turnId,
      );
      const hooks = events
        .filter(({ method, params }) => method === "hook/completed" && params.turnId === turnId)
        .map(({ params }) => params.run);
      const entries = hooks.flatMap((hook) => hook.entries);
      const notices = entries.filter(({ kind }) => kind === "warning").map(({ text }) => text);
      return { id: turnId, hooks, notices };
    };
    const begin = async (text, params = {}) => {
      const input = [{ type: "text", text }];
      return (await server.request("turn/start", { threadId: id, input, ...params })).turn.id;
    };
    return { id, begin, finished, turn: async (...args) => finished(await begin(...args)) };
  };

  const defaults = { cwd: world.cwd, approvalPolicy: "never", sandbox: "workspace-write" };
  const open = async (method, params) =>
    threadOf(await server.request(method, { ...defaults, ...params }));
  return {
    ...server,
    events,
    waitFor,
    start: (params) => open("thread/start", params),
    resume: (threadId) => open("thread/resume", { threadId }),
    fork: (threadId) => open("thread/fork", { threadId }),
  };
}
