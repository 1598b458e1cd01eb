export { runExec } from "../relay/exec.ts";
export { createRouter } from "../relay/router.ts";
