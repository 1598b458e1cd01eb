export { isolatedCall } from "../codex/exec/isolated-call.ts";
