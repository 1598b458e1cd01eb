export { runReport } from "../report/command.ts";
