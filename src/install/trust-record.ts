import { answerPath } from "../codex/binary.ts";
import { cachedByFile, fileStamp, readVerbatim, replaceFile } from "../system/files.ts";
import { hooksPath } from "./hooks-file.ts";
import { userSettingsPath } from "./settings.ts";

/** What this Codex last said of TokenX's hooks. */
export interface TrustRecord {
  /** Of the files that the answer rests on. */
  stamp: string;
  state: "trusted" | "untrusted" | "off";
  /** Whether the prompt hook, which is TokenX's voice, was among the untrusted ones. */
  isMute: boolean;
  /** When trust was last mended. A thread that began earlier still lacks the hooks. */
  mendedAt: number;
}

export const trustStamp = (): string => [hooksPath(), userSettingsPath()].map(fileStamp).join();

const recordPath = (): string => answerPath("trust.json");

/** It is only a cache, so a damaged one counts as missing. */
export const readTrustRecord: () => TrustRecord | undefined = cachedByFile(recordPath, (path) => {
  try {
    return JSON.parse(readVerbatim(path));
  } catch {
    return undefined;
  }
});

export const saveTrustRecord = (record: TrustRecord): void =>
  replaceFile(recordPath(), JSON.stringify(record));
