export { callStandalone } from "../workers/standalone.ts";
