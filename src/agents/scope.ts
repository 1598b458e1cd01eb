import type { Child } from "../domain/decision.ts";
import { ROLE_RIGHTS } from "../domain/roles.ts";
import { childWorker, reachOf } from "./matrix.ts";

export const WHOLE_PROJECT = "./";

export type Rights = Pick<Child, "role" | "policy" | "route" | "files">;

/** For a child that matches no claim. */
export const READ_ONLY: Rights = {
  role: "repo_reader",
  policy: null,
  route: "economy",
  files: null,
};

/** Paths are relative to the project, with `/`; one outside it starts with `../`. */
export const inScope = (files: readonly string[], path: string): boolean =>
  !path.startsWith("../") &&
  files.some(
    (entry) =>
      entry === WHOLE_PROJECT || entry === path || (entry.endsWith("/") && path.startsWith(entry)),
  );

export const findOverlap = (a: readonly string[], b: readonly string[]): string | undefined =>
  a.find((entry) => inScope(b, entry)) ?? b.find((entry) => inScope(a, entry));

/** Why the child may not patch these paths, if it may not. */
export function patchFault(rights: Rights, paths: string[]): string | undefined {
  const { role, policy, route, files } = rights;
  if (!role) return undefined;
  if (!ROLE_RIGHTS[role].patches) return `a ${role} changes no file`;
  if (policy && reachOf(childWorker(route), policy) !== "full") {
    return `under ${policy} you only explore`;
  }
  if (paths.length === 0) return "the patch names no file";
  const outside = paths.find((path) => !inScope(files ?? [], path));
  return outside === undefined ? undefined : `${outside} is not among your allowed files`;
}
