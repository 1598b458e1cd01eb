export { runStatus } from "../report/status/command.ts";
