import { FORMAT_1 } from "./formats/1.ts";
import { FORMAT_2 } from "./formats/2.ts";
import { FORMAT_3 } from "./formats/3.ts";
import { FORMAT_4 } from "./formats/4.ts";

/** Entry N takes a store from format version N to N + 1. A released entry never changes. */
export const MIGRATIONS: readonly string[] = [FORMAT_1, FORMAT_2, FORMAT_3, FORMAT_4];

export const FORMAT_VERSION = MIGRATIONS.length;
