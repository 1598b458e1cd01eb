import { existsSync } from "node:fs";
import { join } from "node:path";
import { TokenXError } from "../../domain/errors.ts";
import { codexHome } from "../../system/paths.ts";
import { findFlag, flagsNamed, readCommandLine, settingKey } from "../command-line.ts";
import { providerOf } from "../config-digest.ts";
import type { CodexConfig, ProviderValues } from "../config-types.ts";
import { accountVariables, usesLogin } from "../environment.ts";
import { type HostProcess, hostProcess } from "../host-process.ts";
import { type CodexRun, isAccountKey, settingFlags } from "../run.ts";
import { lastRow } from "../transcript/backward.ts";
import { readThreadMeta } from "../transcript/meta.ts";
import { hostHasOtherLogin, loginHasChanged, providerHasChanged } from "./account-change.ts";

/** Where a thread's text goes, and as whom. */
export interface ThreadAccount {
  providerId: string;
  /** Undefined for a built-in provider. */
  provider: ProviderValues | undefined;
  env: NodeJS.ProcessEnv;
}

export const callSkipped = (reason: string): TokenXError => new TokenXError("call_skipped", reason);

/** Throws `call_skipped` where a call of ours might reach another provider or account. */
export function threadAccount(run: CodexRun, codex: CodexConfig): ThreadAccount {
  const host = run.flags ? undefined : hostProcess();
  const line = readCommandLine(run.flags ?? host?.args ?? []);
  const setsAccount = flagsNamed(line, "config").some((word) => isAccountKey(settingKey(word)));
  // A hook event that a person pipes in has no Codex behind it, and so no flags.
  if (host ? !host.exact && setsAccount : run.resident) {
    throw callSkipped("TokenX cannot read the flags that Codex was started with.");
  }
  if (findFlag(line, "oss", "local-provider")) {
    throw callSkipped("This thread runs on a local provider.");
  }
  const isServer = run.appServer ?? (host && line.operands[0]?.value === "app-server") ?? false;
  const providerId = threadProvider(run, codex, isServer);
  const provider =
    codex.requirements.modelProviders?.[providerId] ?? codex.config.model_providers?.[providerId];
  if (providerHasChanged(settingFlags(line), providerId)) {
    throw callSkipped("Your provider's settings changed while Codex ran. Start Codex again.");
  }
  if (
    usesLogin(providerId, provider) &&
    (loginHasChanged() || (host && hostHasOtherLogin(host, run.transcript)))
  ) {
    throw callSkipped(
      "Your login changed while Codex ran. Run `codex app-server daemon stop`, and start Codex again.",
    );
  }
  if (host && run.resident) requireEnvironment(host, codex, providerId, provider);
  // Only `codex exec` logs in with this variable, and our call is one.
  const isExec = host ? /^e(xec)?$/.test(line.command[0]?.value ?? "") : !isServer;
  const env = isExec ? process.env : { ...process.env, CODEX_API_KEY: undefined };
  return { providerId, provider, env };
}

function threadProvider(run: CodexRun, codex: CodexConfig, isServer: boolean): string {
  const configured = providerOf(codex);
  const { transcript } = run;
  const latest = transcript ? providerIn(transcript) : run.provider;
  // A launcher runs before Codex has said whether an earlier thread keeps its provider.
  const isSettled = latest && !(transcript && run.flags);
  if (isSettled) return latest;
  // A first row can be stale, since some releases let a resumed thread change its provider.
  const recorded = latest ?? readThreadMeta(transcript)?.model_provider;
  if (recorded ? recorded !== configured : isServer && hasSeveral(codex)) {
    throw callSkipped("Codex does not say which of your providers this thread uses.");
  }
  return configured;
}

const providerIn = (transcript: string): string | undefined =>
  lastRow<{ thread_settings?: { model_provider_id?: string } }>(transcript, [
    "thread_settings_applied",
  ])?.thread_settings?.model_provider_id;

function hasSeveral(codex: CodexConfig): boolean {
  const { model_providers, openai_base_url } = codex.config;
  const hasOpenAi = openai_base_url || existsSync(join(codexHome(), "auth.json"));
  const ids = [...Object.keys(model_providers ?? {}), ...(hasOpenAi ? ["openai"] : [])];
  return ids.some((id) => id !== providerOf(codex));
}

function requireEnvironment(
  host: HostProcess,
  { config }: CodexConfig,
  id: string,
  provider: ProviderValues | undefined,
): void {
  if (provider?.auth) {
    throw callSkipped("Your provider's login command needs Codex's own environment.");
  }
  const ofHost = host.variableNames();
  const passed = config.mcp_servers?.tokenx?.env_vars ?? [];
  const lost = accountVariables(id, provider).find(
    (name) => !process.env[name] && (ofHost ? ofHost.includes(name) : !passed.includes(name)),
  );
  if (!lost) return;
  const fix = " Run `tokenx update`, or add it to env_vars under [mcp_servers.tokenx].";
  throw callSkipped(`Codex does not pass ${lost} to TokenX.${passed.includes(lost) ? "" : fix}`);
}
