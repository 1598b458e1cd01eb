export { runExec } from "../launch/exec/run.ts";
export { createRouter } from "../launch/relay/router.ts";
