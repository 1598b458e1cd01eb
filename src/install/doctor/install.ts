import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { AppServer } from "../../codex/app-server/process.ts";
import { ownHooks, providerVariables, SERVER_NAME } from "../definitions.ts";
import { hasExactly, readHooksText } from "../hooks-file.ts";
import { listOwnHooks, readUserSettings, serverTools } from "../settings.ts";
import { skillNames, skillPath } from "../skills.ts";
import { type Check, fail, ok, warn } from "./check.ts";

const INSTALL = "Run `tokenx install`.";

export const installChecks = async (server: AppServer): Promise<Check[]> => [
  await hooksCheck(server),
  await serverCheck(server),
  skillsCheck(),
];

async function hooksCheck(server: AppServer): Promise<Check> {
  const { hooks, problems } = await listOwnHooks(server);
  const wanted = ownHooks();
  const expected = Object.values(wanted).flat().length;
  if (hooks.length !== expected) {
    const detail = [`Codex has loaded ${hooks.length} of ${expected}.`, ...problems].join(" ");
    return fail("hooks", detail, INSTALL);
  }
  const idle = hooks.filter(({ enabled, trustStatus }) => !enabled || trustStatus !== "trusted");
  if (idle.length > 0) {
    return fail("hooks", `Codex skips ${idle.length} as untrusted or disabled.`, INSTALL);
  }
  return hasExactly(readHooksText() ?? "{}", wanted)
    ? ok("hooks", `${expected} loaded and trusted`)
    : warn("hooks", "They were registered by another TokenX or Node.", INSTALL);
}

async function serverCheck(server: AppServer): Promise<Check> {
  const { mcp_servers, model_providers = {} } = await readUserSettings(server);
  const settings = mcp_servers?.[SERVER_NAME];
  if (!settings || settings.enabled === false) {
    return fail("server", "The resident server is not registered, or is disabled.", INSTALL);
  }
  const { command = "", args = [], env_vars = [] } = settings;
  const gone = [command, ...args].find((part) => isAbsolute(part) && !existsSync(part));
  if (gone) return fail("server", `What starts it, ${gone}, is gone.`, INSTALL);
  const unseen = providerVariables(Object.values(model_providers)).find(
    (name) => !env_vars.includes(name),
  );
  if (unseen) return warn("server", `It cannot see your provider's ${unseen}.`, INSTALL);
  const tools = await serverTools(server, SERVER_NAME);
  return tools.length > 0
    ? ok("server", "Codex can start it")
    : fail(
        "server",
        "Codex cannot start the resident server.",
        "Install the package again, then run `tokenx update`.",
      );
}

function skillsCheck(): Check {
  const missing = skillNames().filter((name) => !existsSync(skillPath(name)));
  return missing.length > 0
    ? fail("skills", `Missing: ${missing.join(", ")}.`, INSTALL)
    : ok("skills", skillNames().join(", "));
}
