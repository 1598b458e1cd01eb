import * as z from "zod/mini";
import type { Tool } from "../tool.ts";

export const delegateTool: Tool = {
  name: "delegate",
  description: "",
  input: z.object({}),
  readOnly: false,
  listed: () => false,
  call: () => "",
};
