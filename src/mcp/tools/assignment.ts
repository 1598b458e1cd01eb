import { statSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod/mini";
import { isExpired } from "../../agents/allowance.ts";
import { composeBrief } from "../../agents/contract/compose.ts";
import {
  asList,
  assignmentShape,
  parseAssignment,
  requireReactFields,
} from "../../agents/contract/job.ts";
import { findOverlap, inScope, WHOLE_PROJECT } from "../../agents/scope.ts";
import type { Child } from "../../domain/decision.ts";
import { TokenXError } from "../../domain/errors.ts";
import { presenceOf, residentSince } from "../../hooks/children.ts";
import { readAllowance } from "../../store/allowances.ts";
import { readChildren, saveChild } from "../../store/children.ts";
import { placesOf } from "../../system/project-path.ts";
import type { Tool, ToolContext } from "../tool.ts";

export const assignmentTool: Tool = {
  name: "assignment",
  description: "Checks a planned agent's task, records its files, and returns the message to send.",
  input: z.strictObject({ task_name: z.string(), ...assignmentShape }),
  readOnly: true,
  listed: () => true,
  call: recordAssignment,
};

// The contract is left out of the message: the child gets it at its start, at no cost in output.
function recordAssignment(
  { task_name: name, ...input }: Record<string, unknown>,
  context: ToolContext,
): string {
  const { sessionId, turnId, config, store, project, now } = context;
  const fields = parseAssignment(input);
  const files = [...new Set(asList(fields.allowed_files).map((path) => toScope(project, path)))];
  store.transaction(() => {
    const children = readChildren(store, sessionId);
    const child = children.find((other) => other.name === name && other.turnId === turnId);
    const allowance = readAllowance(store, context);
    if (!child || !allowance || isExpired(allowance, config, now)) {
      throw refusal("task_name must be a name that was advertised in this turn.");
    }
    if (fields.role !== child.role || (fields.policy ?? child.policy) !== child.policy) {
      throw refusal(`${child.name} is planned as a ${child.role} under ${child.policy}.`);
    }
    requireReactFields(child.policy ?? undefined, fields);
    if (files.length === 0) return;
    const added = child.files && files.find((file) => !inScope(child.files ?? [], file));
    if (added) throw refusal(`A later call may only narrow allowed_files, and ${added} is new.`);
    for (const other of children) if (other !== child) takeFiles(files, other, context);
    saveChild(store, sessionId, { ...child, files });
  });
  return `${name}\n${composeBrief({ ...fields, allowed_files: undefined })}`;
}

/** A child that may be dead holds no file. It loses these, in case it is not. */
function takeFiles(files: string[], other: Child, context: ToolContext): void {
  const { store, sessionId, turnId, now } = context;
  const shared = findOverlap(files, other.files ?? []);
  if (!shared) return;
  const presence = presenceOf(other, { turnId, now, since: residentSince() });
  if (other.turnId === turnId || presence === "working") {
    throw refusal(`${shared} overlaps the files of ${other.name}. Give each file one owner.`);
  }
  const kept = other.files?.filter((file) => !findOverlap(files, [file])) ?? [];
  saveChild(store, sessionId, { ...other, files: kept });
}

function toScope(project: string, entry: string): string {
  const path = entry.replace(/(^|\/)\*\*$/, "$1") || ".";
  if (/[*\n\0]/.test(path)) throw refusal(`${entry}: name a file, or a folder with a final slash.`);
  const [place, ...others] = placesOf(project, project, path);
  if (place === undefined || [place, ...others].some((other) => other.startsWith("../"))) {
    throw refusal(`${entry} is outside the project.`);
  }
  if (others.length > 0) throw refusal(`${entry} leads to ${others.at(-1)}. Name that instead.`);
  if (place === "") return WHOLE_PROJECT;
  const stats = statSync(resolve(project, place), { throwIfNoEntry: false });
  return (stats ? stats.isDirectory() : path.endsWith("/")) ? `${place}/` : place;
}

const refusal = (message: string): TokenXError => new TokenXError("assignment_refused", message);
