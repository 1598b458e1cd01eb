import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { startAppServer } from "../../codex/app-server/process.ts";
import type { Message } from "../../codex/app-server/protocol.ts";
import { askRunConfig, type CodexRequest } from "../../codex/config.ts";
import { providerOf } from "../../codex/config-digest.ts";
import { profileInEffect, userLayersOf } from "../../codex/config-profile.ts";
import type { CodexConfig } from "../../codex/config-types.ts";
import { usesLogin } from "../../codex/environment.ts";
import { makeCallFolder } from "../../codex/exec/call-home.ts";
import { isTable, type Table } from "../../system/merge.ts";

// The app server has no profile, so the UI's questions on which one bears are answered as if it had.

/** A request of the UI's, with the means to answer it. */
interface Question {
  method: string;
  params: Table;
  request: CodexRequest;
  run: ProfileRun;
}

interface ProfileRun {
  cwd: string;
  flags: string[];
  file: string;
}

/** Undefined where the server's own answer stands. */
export function answerWithProfile(
  { method = "", params = {} }: Message<Table>,
  request: CodexRequest,
  run: ProfileRun,
): Promise<unknown> | undefined {
  return ANSWERS[method]?.({ method, params, request, run });
}

const ANSWERS: Record<string, (question: Question) => Promise<unknown> | undefined> = {
  "config/read": readConfig,
  "config/batchWrite": writeProfile,
  "config/value/write": writeProfile,
  "account/read": readAccount,
  "modelProvider/list": listProviders,
  "model/list": listModels,
};

async function readConfig({ method, params, request, run }: Question): Promise<Table> {
  type Reply = Pick<CodexConfig, "config" | "layers"> & { origins: Table };
  const own = await request<Reply>(method, { ...params, includeLayers: true });
  const { config, layers } = userLayersOf(run.flags, run.cwd).applyTo(own);
  const origin = { name: layers.find(({ name }) => name.profile)?.name, version: "" };
  const origins = leavesOf(profileInEffect(layers)).map((key) => [key, origin]);
  return {
    config,
    origins: { ...own.origins, ...Object.fromEntries(origins) },
    layers: params.includeLayers ? layers.map((layer) => ({ version: "", ...layer })) : undefined,
  };
}

const leavesOf = (table: Table): string[] =>
  Object.entries(table).flatMap(([key, value]) =>
    isTable(value) ? leavesOf(value).map((leaf) => `${key}.${leaf}`) : [key],
  );

/** Codex edits only its config.toml, so it gets a home in which that is a link to the profile. */
function writeProfile({ method, params, run }: Question): Promise<Table> | undefined {
  const edits = (params.edits ?? [params]) as { keyPath?: string }[];
  // The server looks for a hook's trust only in config.toml.
  const isForServer = edits.some(({ keyPath = "" }) => /^hooks\b/.test(keyPath));
  if (isForServer || (params.filePath && params.filePath !== run.file)) return undefined;
  return inEmptyHome(async (request, home) => {
    // Only now, because the profile alone may be no config that Codex would start with.
    symlinkSync(run.file, join(home, "config.toml"));
    const edit = { ...params, filePath: null, expectedVersion: null };
    return { ...(await request<Table>(method, edit)), filePath: run.file };
  });
}

/** The profile's provider says whether the UI must ask for a login. */
async function readAccount(question: Question): Promise<Table> {
  const [own, { id, provider }] = await withProvider<Table>(question);
  const requiresOpenaiAuth = usesLogin(id, provider);
  return { ...own, requiresOpenaiAuth, ...(!requiresOpenaiAuth && { account: null }) };
}

async function listProviders(question: Question): Promise<Table> {
  const [own, { id, provider }] = await withProvider<{ data: { id: string }[] }>(question);
  const settings = { type: "customGateway", auth: { mode: "none" } };
  const entry = { id, name: provider?.name ?? id, canEdit: false, baseUrl: null, settings };
  const data = own.data.some((listed) => listed.id === id) ? own.data : [...own.data, entry];
  return { ...own, data, defaultProviderId: id };
}

async function withProvider<Reply>({ method, params, request, run }: Question) {
  const [own, codex] = await Promise.all([
    request<Reply>(method, params),
    askRunConfig(request, run),
  ]);
  const id = providerOf(codex);
  return [own, { id, provider: codex.config.model_providers?.[id] }] as const;
}

/** A provider that only the profile defines has Codex's bundled models, as has one with no login. */
function listModels({ method, params, request, run }: Question): Promise<unknown> {
  return request(method, params).catch(async (error) => {
    const { layers } = await askRunConfig(request, run);
    if (!profileInEffect(layers).model_providers?.[`${params.modelProvider}`]) throw error;
    return inEmptyHome((ask) => ask(method, { ...params, modelProvider: null }));
  });
}

async function inEmptyHome<Result>(
  work: (request: CodexRequest, home: string) => Promise<Result>,
): Promise<Result> {
  const home = makeCallFolder();
  try {
    const server = await startAppServer({
      env: { PATH: process.env.PATH, HOME: home.path, CODEX_HOME: home.path },
      cwd: home.path,
      args: ["--disable", "plugins"],
    });
    return await work(server.request, home.path).finally(server.close);
  } finally {
    home.remove();
  }
}
