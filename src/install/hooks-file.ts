import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod/mini";
import { MAX_CONFIG_BYTES } from "../domain/limits.ts";
import { validate } from "../domain/validate.ts";
import { readTextFile } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { appendJson, removeJson } from "../system/json-edit.ts";
import { codexHome } from "../system/paths.ts";
import { type HookGroups, type HookHandler, isOwnHook, ownHooks } from "./definitions.ts";

export const hooksPath = (): string => join(codexHome(), "hooks.json");

export function readHooksText(): string {
  const text = readTextFile(hooksPath(), MAX_CONFIG_BYTES);
  return text?.trim() ? text : "{\n}\n";
}

const optionalText = z.optional(z.string());
const handler = z.looseObject({ command: optionalText, server: optionalText });
const group = z.looseObject({ hooks: z._default(z.array(handler), []) });
const fileSchema = z.looseObject({ hooks: z.optional(z.record(z.string(), z.array(group))) });

const groupsOf = (text: string): HookGroups | undefined =>
  validate(hooksPath(), fileSchema, parseJson(hooksPath(), text)).hooks;

export interface PlacedHook {
  event: string;
  group: number;
  index: number;
  handler: HookHandler;
}

export const placedHooks = (text: string): PlacedHook[] =>
  Object.entries(groupsOf(text) ?? {}).flatMap(([event, groups]) =>
    groups.flatMap(({ hooks }, group) =>
      hooks.map((handler, index) => ({ event, group, index, handler })),
    ),
  );

/** Whether TokenX's hooks are just these, whatever else stands among them. */
export function hasExactly(text: string, wanted: HookGroups): boolean {
  const own = Object.entries(groupsOf(text) ?? {})
    .map(([event, groups]) => {
      const stripped = groups.map((group) => ({ ...group, hooks: group.hooks.filter(isOwnHook) }));
      return [event, stripped.filter(({ hooks }) => hooks.length > 0)] as const;
    })
    .filter(([, groups]) => groups.length > 0);
  return isDeepStrictEqual(Object.fromEntries(own), wanted);
}

/** Whether TokenX's hooks are as `tokenx install` writes them, for any Codex. */
export const isAsInstalled = (text: string): boolean =>
  [true, false].some((knowsOnFailure) => hasExactly(text, ownHooks(knowsOnFailure)));

/** The containers that are there already, and so are the user's even when they are empty. */
export function containersOf(text: string): string[] {
  const groups = groupsOf(text);
  return groups ? ["hooks", ...Object.keys(groups)] : [];
}

/** Appends, so that the user's hooks keep their places and with them their trust. */
export function withHooks(text: string, wanted: HookGroups): string {
  const existing = groupsOf(text);
  if (!existing) return appendJson(text, [], wanted, "hooks");
  let edited = text;
  for (const [event, groups] of Object.entries(wanted)) {
    if (!existing[event]) edited = appendJson(edited, ["hooks"], groups, event);
    else for (const added of groups) edited = appendJson(edited, ["hooks", event], added);
  }
  return edited;
}

/** Removes TokenX's hooks, and each container that they leave empty unless it is to be kept. */
export function withoutOwnHooks(text: string, keep: string[]): string {
  let edited = text;
  for (const { event, group, index, handler } of placedHooks(text).reverse()) {
    if (!isOwnHook(handler)) continue;
    const groups = groupsOf(edited) ?? {};
    const path = ["hooks", event, group, "hooks", index];
    const loneHook = groups[event]?.[group]?.hooks.length === 1;
    const loneGroup = loneHook && groups[event]?.length === 1 && !keep.includes(event);
    const loneEvent = loneGroup && Object.keys(groups).length === 1 && !keep.includes("hooks");
    edited = removeJson(edited, path.slice(0, loneEvent ? 1 : loneGroup ? 2 : loneHook ? 3 : 5));
  }
  return edited;
}
