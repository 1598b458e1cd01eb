import { consult } from "../../advisor/consult.ts";
import { consultSchema } from "../../advisor/fields.ts";
import type { Tool } from "../tool.ts";

export const solConsultTool: Tool = {
  name: "sol_consult",
  description:
    "Asks a stronger model, which sees only these fields, for advice on a blocker. A second call on the same blocker needs medium_advice_evaluation; there is no third.",
  input: consultSchema,
  readOnly: true,
  listed: (config) => config.advisor.enabled,
  call: consult,
};
