export { requestOverSocket } from "../codex/socket-request.ts";
