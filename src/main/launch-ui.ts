export { runInteractive } from "../launch/ui/run.ts";
