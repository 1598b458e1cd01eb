import { jobSchema } from "../../workers/contract/job.ts";
import type { Tool } from "../tool.ts";

export const delegateTool: Tool = {
  name: "delegate",
  description:
    "Runs one bounded job on a DeepSeek worker and returns its result as JSON. The worker sees none of this conversation. flash only reads; pro can edit. See the deepseek-workers skill.",
  input: jobSchema,
  readOnly: false,
  listed: (config) => config.workers.enabled,
  call: async (args, context) =>
    (await import("../../workers/delegate.ts")).delegate(args, context),
};
