export type Setting = string | number | boolean | Setting[] | { [key: string]: Setting };

/** Keys are dotted paths. A name that may itself hold a dot belongs in a table value. */
export type SettingFlags = Record<string, Setting>;

/** Codex's arguments. Every process on the machine can read them, so they never hold a secret. */
export const settingsArgs = (settings: SettingFlags): string[] =>
  Object.entries(settings).flatMap(([key, value]) =>
    // `-c` refuses some features that `--disable` takes.
    key.startsWith("features.") && value === false
      ? ["--disable", key.slice("features.".length)]
      : ["-c", `${key}=${toToml(value)}`],
  );

function toToml(value: Setting): string {
  // JSON's strings are TOML's, but for DEL and half a surrogate pair.
  if (typeof value === "string") {
    return JSON.stringify(Buffer.from(value).toString()).replaceAll("\x7f", "\\u007f");
  }
  if (Array.isArray(value)) return `[${value.map(toToml).join(",")}]`;
  if (typeof value !== "object") return String(value);
  const fields = Object.entries(value).map(([key, field]) => `${toToml(key)}=${toToml(field)}`);
  return `{${fields.join(",")}}`;
}
