import { execFile, execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { quote } from "shell-quote";
import { TOKENX } from "./world.ts";

const KEY_PATIENCE_MS = 5000;
const KEY_ATTEMPTS = 8;

let serial = 0;

/** Waits until the check gives something, and returns it. */
export async function until(check, describe = () => String(check), timeoutMs = 40_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(40)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`Timed out waiting for ${await describe()}`);
}

/** Runs a command on a terminal, in a tmux server of its own. Its end prints `[exit N]`. */
export async function openTerminal(world, command, { cwd = world.cwd, env = {} } = {}) {
  const socket = join(world.root, `tmux-${++serial}`);
  const tmux = async (...args) => {
    const options = { env: { ...world.env, SHELL: "/bin/sh", ...env } };
    return (await promisify(execFile)("tmux", ["-u", "-S", socket, ...args], options)).stdout;
  };
  const line = `${quote(command)}; echo "[exit $?]"; exec cat`;
  await tmux("new-session", "-d", "-x", "200", "-y", "60", "-c", cwd, line);
  const shellPid = Number(await tmux("display-message", "-p", "#{pane_pid}"));
  world.onDispose(async () => {
    const started = await descendants(shellPid);
    await tmux("kill-server").catch(() => {});
    await until(() => !started.some(({ pid }) => isRunning(pid)), undefined, 5000).catch(() => {});
  });

  const screen = () => tmux("capture-pane", "-p", "-J", "-S", "-500");
  const shows = (pattern) =>
    until(
      async () => (await screen()).match(pattern),
      async () => `${pattern} on:\n${(await screen()).trim()}`,
    );
  const press = (...keys) => tmux("send-keys", ...keys);

  /** Codex sometimes loses a key, so the action is repeated until its effect shows. */
  async function repeat(action, check, what) {
    const describe = async () => `${what} on:\n${(await screen()).trim()}`;
    for (let attempt = 1; ; attempt++) {
      await action(attempt);
      try {
        return await until(check, describe, KEY_PATIENCE_MS);
      } catch (error) {
        if (attempt === KEY_ATTEMPTS) throw error;
      }
    }
  }

  /** Presses a key until a pattern is on the screen, or a check gives something. */
  const pressUntil = (key, effect) =>
    repeat(
      () => press(key),
      effect instanceof RegExp ? async () => (await screen()).match(effect) : effect,
      `${effect} after ${key}`,
    );

  /** What Codex's input box holds before the cursor. */
  async function draft() {
    const cursor = ["display-message", "-p", "#{cursor_flag} #{cursor_x} #{cursor_y}"];
    const [position, ...lines] = (await tmux(...cursor, ";", "capture-pane", "-p")).split("\n");
    const [isShown, x, y] = position.split(" ").map(Number);
    const above = [...lines.slice(0, y), lines[y].slice(0, x)];
    const start = above.findLastIndex((line) => /^\s?[›»]|\[exit \d+\]/.test(line));
    return isShown && start >= 0
      ? above
          .slice(start)
          .join("\n")
          .replace(/^\s?[›»] ?|^\[exit.*/s, "")
      : "";
  }

  /** Types a line into Codex's input box and submits it. */
  async function type(text) {
    const before = await draft();
    const holdsText = async () => {
      const now = await draft();
      return withoutSpace(now).includes(withoutSpace(text)) || now.includes("[Pasted Content");
    };
    const write = async (attempt) => {
      if (attempt > 1) await press("-N", String(before.length + text.length), "BSpace");
      await press("-l", "--", attempt > 1 ? before + text : text);
    };
    await repeat(write, holdsText, `the typed ${JSON.stringify(text)}`);
    // Codex takes an Enter that comes hard on other keys as part of a paste.
    await sleep(200);
    await pressUntil("Enter", async () => !(await holdsText()));
  }
  return { screen, shows, press, pressUntil, type, draft, processes: () => descendants(shellPid) };
}

const withoutSpace = (text) => text.replace(/\s/g, "");

/** `tokenx codex` on a terminal. */
export const openCodex = (world, args = [], options = {}) =>
  openTerminal(world, [process.execPath, TOKENX, "codex", ...args], options);

export async function descendants(root) {
  const { stdout } = await promisify(execFile)("ps", ["-eo", "pid=,ppid=,args="]);
  const rows = [...stdout.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)];
  const below = (parent) =>
    rows
      .filter((row) => Number(row[2]) === parent)
      .flatMap(([, pid, , args]) => [{ pid: Number(pid), args }, ...below(Number(pid))]);
  return below(root);
}

export function isRunning(pid) {
  try {
    // An orphan stays a zombie where nothing reaps it, as in a container.
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).includes(
      "Z",
    );
  } catch {
    return false;
  }
}
