import { FORMAT_1 } from "./formats/1.ts";
import { FORMAT_2 } from "./formats/2.ts";

/** Entry N takes a store from format version N to N + 1. A released entry never changes. */
export const MIGRATIONS: readonly string[] = [FORMAT_1, FORMAT_2];

export const FORMAT_VERSION = MIGRATIONS.length;
