import type { Config } from "../config/schema.ts";
import type { Catalog } from "../domain/catalog.ts";
import { readStore, withStore } from "../store/store.ts";
import { tellOnce, wasTold } from "../store/told.ts";
import { modeFault } from "./mode.ts";

// `codex exec` hides why a hook stopped its prompt, and exits 0. So the hook leaves a mark under
// the launcher's stand-in session id, and the launcher tells the reason itself.

const TOPIC = "stopped";

export function markStopped(standIn: string): void {
  withStore((store) => tellOnce(store, standIn, TOPIC));
}

export const wasStopped = (standIn: string): boolean =>
  readStore((store) => wasTold(store, standIn, TOPIC)) === true;

export const stopReason = (model: string, config: Config, catalog: Catalog): string =>
  modeFault(model, config, catalog) ??
  "TokenX stopped this prompt: consult-failed, and advisor.failOpen is false. `tokenx explain` names the failure.";
