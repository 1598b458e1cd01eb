import { hasOwnProvider } from "../../store/codex-settings.ts";
import type { Store } from "../../store/store.ts";
import { flagsNamed, readCommandLine, spell } from "../command-line.ts";
import { readCodexConfig } from "../config.ts";
import { type CodexRun, resolveRun } from "../run.ts";
import type { SettingFlags } from "../settings-args.ts";
import { bareSettings } from "./bare-settings.ts";
import { requireMovableLogin } from "./call-home.ts";
import { overruledSetting } from "./company-overrides.ts";
import { ISOLATED_SETTINGS } from "./isolated-settings.ts";
import { callSkipped, type ThreadAccount, threadAccount } from "./thread-account.ts";

/** The Codex whose provider and account a call uses. */
export interface CallOrigin {
  run: CodexRun;
  store?: Store;
}

/** How to start a Codex that has a run's provider and account, and nothing else of it. */
export interface CallSetup {
  binary: string;
  args: string[];
  settings: SettingFlags;
  env: NodeJS.ProcessEnv;
}

/** Asks Codex afresh, and calls no model. Throws `call_skipped`, with the reason, if in doubt. */
export async function setUpCall(
  { run, store }: CallOrigin,
  signal?: AbortSignal,
): Promise<CallSetup> {
  if (run.threadId && store && hasOwnProvider(store, run.threadId)) {
    throw callSkipped("This thread has provider settings of its own.");
  }
  const codex = await readCodexConfig(run, signal);
  const account = threadAccount(run, codex);
  requireMovableLogin(codex, account);
  const settings = {
    ...bareSettings([codex.config]),
    ...ISOLATED_SETTINGS,
    ...providerSettings(account),
  };
  const ownFiles = { model_catalog_json: "", model_instructions_file: "", "skills.config": [] };
  const overruled = overruledSetting(codex, { ...settings, ...ownFiles });
  if (overruled) {
    throw callSkipped(
      `Your company's Codex settings fix ${overruled}, so TokenX cannot keep its own calls apart from your work.`,
    );
  }
  const { binary, flags } = resolveRun(run);
  const line = readCommandLine(flags);
  // Our settings follow the run's and so replace them, but `--enable` would outrank both.
  const switches = flagsNamed(line, "enable", "disable");
  const others = switches.filter(({ value }) => !(`features.${value}` in settings));
  const layers = flagsNamed(line, "config", "profile", "ignore-user-config");
  const args = spell(line, [...layers, ...others]);
  return { binary, args, settings, env: account.env };
}

// Dotted keys, since a table would replace what the run's own `-c` says of this provider.
// A built-in provider takes no such setting: there the call is stopped at its first failure.
function providerSettings({ providerId: id, provider }: ThreadAccount): SettingFlags {
  const isTunable = provider?.base_url && !provider.aws && /^[\w-]+$/.test(id);
  return {
    model_provider: id,
    ...(isTunable ? { [`model_providers.${id}.request_max_retries`]: 0 } : {}),
    ...(isTunable ? { [`model_providers.${id}.stream_max_retries`]: 0 } : {}),
  };
}
