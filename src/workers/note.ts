import type { Config } from "../config/schema.ts";
import type { TurnRef } from "../store/turns.ts";

export const workersNote = (_turn: TurnRef & { config: Config }): string | undefined => undefined;
