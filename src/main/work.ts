export { runWork } from "../workers/command.ts";
