import type { Config } from "../../config/schema.ts";
import type { Catalog } from "../../domain/catalog.ts";
import { errorMessage } from "../../domain/errors.ts";
import { priceOf } from "../../domain/prices.ts";
import { KEY_VARIABLE, readKey } from "../../workers/key.ts";
import { sandboxFault } from "../../workers/sandbox/check.ts";
import { type Check, fail, ok, warn } from "./check.ts";

/** Sends nothing, so it cannot tell whether DeepSeek accepts the key. */
export const workersChecks = (config: Config, _catalog: Catalog): Check[] =>
  config.workers.enabled ? [keyCheck(config), sandboxCheck(), ...priceChecks(config)] : [];

function keyCheck({ workers }: Config): Check {
  try {
    readKey();
  } catch (error) {
    const fix = `Export ${KEY_VARIABLE}, or run \`tokenx config set workers.enabled false\`.`;
    return fail("workers", errorMessage(error).replace(/\. .*/, "."), fix);
  }
  const { flashModel, proModel, baseUrl } = workers;
  return ok("workers", `${flashModel} and ${proModel} at ${baseUrl}; a key is set, but not tried`);
}

function sandboxCheck(): Check {
  const fault = sandboxFault();
  return fault
    ? fail(
        "sandbox",
        `Workers cannot run commands: ${fault}`,
        "Make `codex sandbox -- true` work here.",
      )
    : ok("sandbox", "Codex can confine a worker");
}

const priceChecks = ({ workers, prices }: Config): Check[] =>
  [workers.flashModel, workers.proModel]
    .filter((model) => !priceOf(model, prices))
    .map((model) =>
      warn(
        "workers",
        `${model} has no price, so reports leave it out.`,
        "Add it to `prices` in the config.",
      ),
    );
