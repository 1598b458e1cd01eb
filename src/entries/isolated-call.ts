export { isolatedCall } from "../codex/isolated-call.ts";
