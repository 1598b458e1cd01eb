import { addAssignment } from "./assignment.ts";
import { addCleanup } from "./cleanup.ts";
import { addConfig } from "./config.ts";
import { addDoctor } from "./doctor.ts";
import { addEval } from "./eval.ts";
import { addExplain } from "./explain.ts";
import { addHook } from "./hook.ts";
import { addInstall } from "./install.ts";
import { addLaunchers } from "./launchers.ts";
import { addPin } from "./pin.ts";
import { addReport } from "./report.ts";
import { addRoute } from "./route.ts";
import { addStatus } from "./status.ts";
import { addWork } from "./work.ts";

export const COMMANDS = [
  addInstall,
  addDoctor,
  addLaunchers,
  addRoute,
  addExplain,
  addPin,
  addCleanup,
  addConfig,
  addAssignment,
  addWork,
  addEval,
  addStatus,
  addReport,
  addHook,
];
