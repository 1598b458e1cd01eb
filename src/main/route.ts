export { runRoute } from "../cli/dry-run.ts";
