import { join } from "node:path";
import { parse } from "smol-toml";
import * as z from "zod/mini";
import { validate } from "../../domain/validate.ts";
import { readTextFile } from "../../system/files.ts";
import { parseJson } from "../../system/json.ts";
import { codexHome } from "../../system/paths.ts";

/** What a company's account requires that Codex enforces but does not report. */
export interface CloudLimits {
  /** Each word of a prefix is a list of alternatives. */
  forbidden: string[][][];
  hidden: string[];
}

/** Reads the bundle that Codex saved when it last started. Undefined when there is none. */
export function readCloudLimits(): CloudLimits | undefined {
  const text = readTextFile(join(codexHome(), "cloud-config-bundle-cache.json"), MAX_BUNDLE_BYTES);
  if (text === undefined) return undefined;
  const { bundle } = validate(WHAT, cacheSchema, parseJson(WHAT, text)).signed_payload;
  const layers = Object.values(bundle.requirements_toml ?? {})
    .flat()
    .map((layer) => validate(WHAT, limitsSchema, parse(layer?.contents ?? "")));
  return {
    // A requirement can only forbid or ask, and a worker has nobody to ask.
    forbidden: layers
      .flatMap(({ rules }) => rules?.prefix_rules ?? [])
      .map(({ pattern }) => pattern.map((word) => ("token" in word ? [word.token] : word.any_of))),
    hidden: layers.flatMap(({ permissions }) => permissions?.filesystem?.deny_read ?? []),
  };
}

const WHAT = "Your company's policy, as Codex saved it,";
const MAX_BUNDLE_BYTES = 16 * 1024 * 1024;

const fragments = z.nullish(z.array(z.object({ contents: z.string() })));
const cacheSchema = z.object({
  signed_payload: z.object({
    bundle: z.object({ requirements_toml: z.nullable(z.record(z.string(), fragments)) }),
  }),
});

const word = z.union([z.object({ token: z.string() }), z.object({ any_of: z.array(z.string()) })]);
const limitsSchema = z.object({
  rules: z.optional(z.object({ prefix_rules: z.array(z.object({ pattern: z.array(word) })) })),
  permissions: z.optional(
    z.object({ filesystem: z.optional(z.object({ deny_read: z.optional(z.array(z.string())) })) }),
  ),
});
