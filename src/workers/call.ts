import type { Config } from "../config/schema.ts";
import type { Pair } from "../domain/pairs.ts";
import type { Policy } from "../domain/roles.ts";
import type { TokenUsage } from "../domain/usage.ts";
import type { Job } from "./contract/job.ts";
import type { Failure } from "./failure.ts";
import type { CompanyPolicy } from "./policy/policy.ts";
import type { Permissions } from "./sandbox/permissions.ts";

export interface Workplace {
  project: string;
  /** The most that the worker may be given. */
  permissions: Permissions;
}

/** What both ways of calling DeepSeek take. */
export interface CallRequest {
  pair: Pair;
  prompt: string;
  schema: Record<string, unknown>;
  key: string;
  config: Config;
  policy: CompanyPolicy;
  signal?: AbortSignal | undefined;
  progress(message: string): void;
}

export type CallOutcome = {
  usage: TokenUsage;
  toolCalls: number;
  /** Codex reports no command that its sandbox stopped. */
  commands: string[];
  patched: string[];
} & ({ text: string } | { failure: Failure });

// DeepSeek's efforts are none, low, high and max.
const EFFORTS: Record<Policy, string> = { FAST: "low", REACT: "high", SPEC: "high", DEEP: "max" };

export const pairOf = ({ agent, policy }: Job, { workers }: Config): Pair => ({
  model: workers[`${agent}Model`],
  effort: EFFORTS[policy],
});
