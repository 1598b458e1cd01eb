export { runDoctor } from "../install/doctor/run.ts";
export { install, uninstall, update } from "../install/setup.ts";
