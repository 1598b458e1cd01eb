export { launch } from "../launch/launch.ts";
