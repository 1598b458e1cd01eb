import { readAgentsMd } from "../codex/agents-md.ts";
import { readCodexConfig } from "../codex/config.ts";
import { standingRequests } from "../codex/transcript/requests.ts";
import { requestsAgents } from "../prompt/agent-requests.ts";
import { parsePrompt } from "../prompt/parse.ts";
import type { Context } from "./context.ts";
import { gatherSkills } from "./gather.ts";
import { promptAsksForAgents } from "./prompt-requests.ts";

/**
 * Whether what no prompt hook reads asks for agents: AGENTS.md, the user's instructions in Codex's
 * config and, given the transcript of a turn that was not decided, its prompt or goal.
 */
export async function threadAsksForAgents(
  context: Context,
  transcript: string | null | undefined,
): Promise<boolean> {
  const { run } = context;
  for (const text of transcript ? standingRequests(transcript) : []) {
    const skills = await gatherSkills(context, text);
    if (await promptAsksForAgents(context, parsePrompt(text), skills)) return true;
  }
  if ((await readAgentsMd(run.cwd, [])).some(requestsAgents)) return true;
  // Last, because it starts a process.
  const { config } = await readCodexConfig(run);
  const otherNames = (config.project_doc_fallback_filenames ?? []) as string[];
  const texts = otherNames.length > 0 ? await readAgentsMd(run.cwd, otherNames) : [];
  return [...texts, String(config.developer_instructions ?? "")].some(requestsAgents);
}
