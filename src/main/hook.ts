import { runHookCommand } from "../hooks/command.ts";

void runHookCommand();
