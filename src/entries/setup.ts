export { runDoctor } from "../cli/doctor/run.ts";
export { install, uninstall, update } from "../cli/setup.ts";
