import type { Pair } from "../../domain/pairs.ts";
import type { Channel } from "./channel.ts";

interface Configured {
  config: { model?: string | null; model_reasoning_effort?: string | null };
}

interface Models {
  data: { model: string; isDefault: boolean; defaultReasoningEffort: string }[];
}

/** Whether a thread in this folder would be on the pair had its client named none. */
export async function isDefaultPair(
  request: Channel["request"],
  { model, effort }: Pair,
  cwd: string,
): Promise<boolean> {
  const [{ config }, { data }] = await Promise.all([
    request<Configured>("config/read", { cwd }),
    request<Models>("model/list", { includeHidden: true }),
  ]);
  const listed = data.find((entry) => entry.model === model);
  const defaultEffort = config.model_reasoning_effort ?? listed?.defaultReasoningEffort;
  const isDefaultModel = config.model ? config.model === model : listed?.isDefault === true;
  return isDefaultModel && (!effort || effort === defaultEffort);
}
