export { runEval } from "../workers/eval/command.ts";
