import { ShellRefusal } from "./arguments.ts";
import { checkPosix } from "./posix.ts";
import { checkPowerShell, looksLikePowerShell } from "./powershell.ts";
import { requireSameQuoting, type Shell } from "./quoting.ts";
import { Reading, type Surroundings } from "./reading.ts";

const MAX_COMMAND_CHARS = 20_000;

/**
 * Why the line is not provably read-only, if it is not. The model picks the shell for each call, and
 * no hook is told which. So the line must only read in one shell, and hide no code from the other.
 */
export function shellFault(line: string, surroundings: Surroundings): string | undefined {
  if (line.length > MAX_COMMAND_CHARS) return `it is over ${MAX_COMMAND_CHARS} characters`;
  // Shells and parsers disagree on these, and no honest read needs them.
  if (/[^\P{Cc}\t\n]|\p{Co}|\S\\\n\S/u.test(line))
    return "it has a control character or a split word";
  const posix = faultIn("posix", line, surroundings);
  const powerShell = posix && faultIn("powershell", line, surroundings);
  return powerShell && (looksLikePowerShell(line) ? powerShell : posix);
}

function faultIn(shell: Shell, line: string, surroundings: Surroundings): string | undefined {
  try {
    const reading = new Reading(surroundings);
    (shell === "posix" ? checkPosix : checkPowerShell)(line, reading);
    requireSameQuoting(line, shell);
    reading.checkGlobs();
    return undefined;
  } catch (error) {
    return error instanceof ShellRefusal ? error.message : "it cannot be parsed";
  }
}
