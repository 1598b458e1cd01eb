export { delegate } from "../workers/delegate.ts";
