import { TokenXError } from "../domain/errors.ts";

export const KEY_VARIABLE = "DEEPSEEK_API_KEY";

/** Trimmed, since a key read from a file brings its line ending along. */
export function readKey(): string {
  const key = process.env[KEY_VARIABLE]?.trim();
  if (key && /^[!-~]+$/.test(key)) return key;
  const fault = key ? "holds a space or a character that no key has" : "is not set";
  throw new TokenXError(
    "key_missing",
    `${KEY_VARIABLE} ${fault}. Export your DeepSeek key in the shell that starts Codex or tokenx.`,
  );
}

// A stand-in of a few letters, as a local gateway may take, would blot out ordinary words.
export const holdsKey = (text: string, key: string): boolean =>
  key.length >= 8 && text.includes(key);

export const withoutKey = (text: string, key: string): string =>
  holdsKey(text, key) ? text.replaceAll(key, `[${KEY_VARIABLE}]`) : text;
