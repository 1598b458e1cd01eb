export { runInteractive } from "../relay/interactive.ts";
