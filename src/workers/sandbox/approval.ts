import { basename } from "node:path";
import type { Caller } from "../../codex/mcp-meta.ts";
import { lastRow } from "../../codex/transcript/backward.ts";
import { isCompressed, transcriptPaths } from "../../codex/transcript/files.ts";
import type { TurnContext } from "../../codex/transcript/rows.ts";

/** Whether the caller may change files in its sandbox unasked. */
export type Approval = "unasked" | "asked" | "unknown";

/** A call's `_meta` lacks the approval policy, so it is read from the turn's transcript. */
export function approvalOf({ sessionId, turnId }: Pick<Caller, "sessionId" | "turnId">): Approval {
  for (const path of transcriptPaths({ archived: false })) {
    // Codex never writes a running turn to a compressed file.
    if (!basename(path).includes(sessionId) || isCompressed(path)) continue;
    const { turn_id, approval_policy: policy } = lastRow<TurnContext>(path, ["turn_context"]) ?? {};
    if (turn_id !== turnId) continue;
    if (policy === "untrusted") return "asked";
    const isKnown = typeof policy === "string" ? UNASKED.includes(policy) : policy?.granular;
    return isKnown ? "unasked" : "unknown";
  }
  return "unknown";
}

const UNASKED = ["never", "on-request", "on-failure"];
