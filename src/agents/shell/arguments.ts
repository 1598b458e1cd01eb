// What a shell fills in is not known beforehand, so an argument holds a mark in its place.
/** Text that starts no option. */
export const OPERAND = "\uE000";
/** Any number of words, none of them an option. */
export const OPERANDS = "\uE001";
/** One word, which may be an option. */
export const ANY_WORD = "\uE002";
export const ANY_WORDS = "\uE003";

export const isExact = (arg: string): boolean => !/\p{Co}/u.test(arg);

export const mayBeOption = (arg: string): boolean => arg === ANY_WORD || arg === ANY_WORDS;

/** Judges a program's arguments, and calls `refuse` if it may do more than read. */
export type ArgumentCheck = (args: string[], program: string) => void;

export class ShellRefusal extends Error {}

export function refuse(reason: string): never {
  throw new ShellRefusal(reason);
}

/** A piece of the line, fit for a message. */
export const shown = (text: string): string => text.replace(/\p{Co}/gu, "…").slice(0, 40);

export const words = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/** Refuses short options by letter, and long ones by any abbreviation. */
export const without =
  (letters: string, longOptions: string): ArgumentCheck =>
  (args, program) => {
    requireVisibleOptions(args, program);
    const found = args.find((arg) => {
      if (/^-[^-]/.test(arg)) return [...letters].some((letter) => arg.includes(letter));
      const name = /^--([^=]+)/.exec(arg)?.[1];
      return name !== undefined && words(longOptions).some((option) => option.startsWith(name));
    });
    if (found) refuse(`${program} ${shown(found)} can change something or start a program`);
  };

/** Options known to take no value in the next word. After any other, `--` may be that value. */
const COMPLETE_OPTION = /^-[nliFwu]+$|^-\d+$|^--(.*=|stat$|oneline$|name-|cached$|files|hidden$)/;

/** Refuses a word that is filled in where the program would take it for an option. */
export function requireVisibleOptions(args: string[], program: string): void {
  const isFree = (index: number): boolean => {
    const before = args[index - 1] ?? "";
    return !before.startsWith("-") || COMPLETE_OPTION.test(before);
  };
  for (const [index, arg] of args.entries()) {
    if (arg === "--" && isFree(index)) return;
    const isPattern = program === "rg" && args[index - 1] === "-e" && isFree(index - 1);
    if (mayBeOption(arg) && !(isPattern && arg === ANY_WORD)) {
      refuse(
        `a filled-in argument could be an option that makes ${program} write; put -- before it`,
      );
    }
  }
}
