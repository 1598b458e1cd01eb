import * as z from "zod/mini";
import type { Tool } from "../tool.ts";

export const solConsultTool: Tool = {
  name: "sol_consult",
  description: "",
  input: z.object({}),
  readOnly: false,
  listed: () => false,
  call: () => "",
};
