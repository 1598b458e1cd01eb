import { readCachedSettings, saveCachedSettings } from "../store/codex-settings.ts";
import type { Store } from "../store/store.ts";
import type { CodexSettings } from "./config-digest.ts";
import { configStamp, profilePath } from "./config-stamp.ts";
import type { CodexConfig, HookListing, Layer, Requirements } from "./config-types.ts";
import { type CodexRun, resolveRun } from "./run.ts";

export type { CodexConfig, CodexSettings };

export type CodexRequest = <Result>(method: string, params: unknown) => Promise<Result>;

/** A company can change its layers without touching a file here. */
const MANAGED_MAX_AGE_MS = 15 * 60_000;
const MAX_AGE_MS = 24 * 3_600_000;

/** What a running app server makes of its config in this folder. It may hold secrets. */
export async function askCodexConfig(request: CodexRequest, cwd: string): Promise<CodexConfig> {
  const [{ config, layers }, { requirements }, { data }] = await Promise.all([
    request<{ config: CodexConfig["config"]; layers: Layer[] }>("config/read", {
      cwd,
      includeLayers: true,
    }),
    request<{ requirements: Requirements | null }>("configRequirements/read", undefined),
    request<{ data: { hooks: HookListing[] }[] }>("hooks/list", { cwds: [cwd] }),
  ]);
  return { config, layers, requirements: requirements ?? {}, hooks: data[0]?.hooks ?? [] };
}

/** The same for a run whose flags the server has, but for its profile. */
export async function askRunConfig(request: CodexRequest, run: CodexRun): Promise<CodexConfig> {
  const answer = await askCodexConfig(request, run.cwd);
  if (!run.flags || !profilePath(run.flags)) return answer;
  const { userLayersOf } = await import("./config-profile.ts");
  const { trustOf } = await import("./project-trust.ts");
  const codex = userLayersOf(run.flags, run.cwd).applyTo(answer);
  // The profile may have come to trust the project since the server started.
  const isStale = trustOf(codex.config, run.cwd) !== trustOf(answer.config, run.cwd);
  return isStale ? readCodexConfig(run) : codex;
}

/** The same from a private app server. It starts a process, so hooks use `codexSettings`. */
export async function readCodexConfig(run: CodexRun, signal?: AbortSignal): Promise<CodexConfig> {
  const { cwd, flags, binary } = resolveRun(run);
  const { startAppServer } = await import("./app-server/process.ts");
  const { userLayersOf } = await import("./config-profile.ts");
  const { args, applyTo } = userLayersOf(flags, cwd);
  const server = await startAppServer({ binary, args, cwd, signal });
  try {
    return applyTo(await askCodexConfig(server.request, cwd));
  } finally {
    await server.close();
  }
}

/**
 * The settings that TokenX's rules need, for a few stats and one row while nothing has changed.
 * Without a store, Codex is asked each time. Throws if Codex is missing or refuses its config.
 * `ask` is for a caller that has an app server running.
 */
export async function codexSettings(
  context: { store?: Store | undefined; run: CodexRun; codex?: CodexSettings },
  ask: (run: CodexRun) => Promise<CodexConfig> = readCodexConfig,
): Promise<CodexSettings> {
  const { store, run, codex } = context;
  if (codex) return codex;
  const resolved = resolveRun(run);
  const stamp = configStamp(resolved);
  const cached = store && readCachedSettings(store, stamp);
  const settings: CodexSettings = cached ? JSON.parse(cached) : await renew();
  return { ...settings, provider: run.provider ?? settings.provider };

  async function renew(): Promise<CodexSettings> {
    const { digestConfig } = await import("./config-digest.ts");
    const fresh = digestConfig(await ask(run), resolved.cwd);
    const until = Date.now() + (fresh.managed ? MANAGED_MAX_AGE_MS : MAX_AGE_MS);
    if (store) saveCachedSettings(store, stamp, until, JSON.stringify(fresh));
    return fresh;
  }
}
