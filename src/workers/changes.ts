import { isAbsolute, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";

export interface Changes {
  /** By patches. What a shell command changes is not seen. */
  patched_files?: string[] | undefined;
  outside_allowed_files?: string[] | undefined;
}

/** What Codex saw the worker patch, whatever the worker says. */
export function describeChanges(patched: string[], allowed: string[], project: string): Changes {
  const place = (path: string): string =>
    relative(project, resolve(project, path)).split(sep).join("/");
  const files = [...new Set(patched.map(place))];
  if (files.length === 0) return {};
  const entries = allowed.map(place);
  const outside = files.filter((file) => !entries.some((entry) => covers(entry, file)));
  const strayed = allowed.length > 0 && outside.length > 0;
  return { patched_files: files, outside_allowed_files: strayed ? outside : undefined };
}

const covers = (entry: string, file: string): boolean =>
  entry === ""
    ? !file.startsWith("../") && !isAbsolute(file)
    : `${file}/`.startsWith(`${entry}/`) || picomatch.isMatch(file, entry, { dot: true });
