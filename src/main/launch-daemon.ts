export { requestOverSocket } from "../codex/app-server/socket-request.ts";
