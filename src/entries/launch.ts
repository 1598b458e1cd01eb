export { launch } from "../relay/launch.ts";
