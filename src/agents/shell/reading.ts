import { ANY_WORDS, isExact, refuse, ShellRefusal } from "./arguments.ts";
import { checkCommand } from "./programs.ts";

export interface Surroundings {
  /** `dispatch.readOnlyPrograms`. */
  programs: readonly string[];
  /** Whether a name starts with `-` in the folder that these `cd`s lead to. */
  hasOptionLikeName(moves: string[]): boolean;
}

export interface Argument {
  text: string;
  /** A match is then an option only if a file is named like one. */
  startsWithGlob?: boolean;
}

const MAX_MOVES = 4;

/** What is learnt while one line is read as one shell would read it. */
export class Reading {
  /** What the line's variables may hold, as in "option f". */
  readonly facts = new Set<string>();
  loops = false;
  private moves: (string | undefined)[] = [];
  private globbing: string | undefined;
  private readonly surroundings: Surroundings;

  constructor(surroundings: Surroundings) {
    this.surroundings = surroundings;
  }

  restart(): void {
    this.moves = [];
    this.loops = false;
  }

  run(program: string, args: Argument[]): void {
    const { programs } = this.surroundings;
    const texts = args.map(({ text }) => text);
    checkCommand([program, ...texts], programs);
    if (program === "cd") this.move(texts);
    else if (program === "command" && texts.includes("cd")) this.move([]);
    if (!args.some(({ startsWithGlob }) => startsWithGlob)) return;
    try {
      const worst = args.map(({ text, startsWithGlob }) => (startsWithGlob ? ANY_WORDS : text));
      checkCommand([program, ...worst], programs);
    } catch (error) {
      if (!(error instanceof ShellRefusal)) throw error;
      this.globbing = program;
    }
  }

  move([folder = "-", ...rest]: string[]): void {
    const isKnown = isExact(folder) && !/^[-~+]/.test(folder) && rest.length === 0;
    this.moves.push(isKnown && !this.loops ? folder : undefined);
  }

  /** Refuses a glob that could hand a program an option, in any folder that the line may reach. */
  checkGlobs(): void {
    if (!this.globbing) return;
    const fix = `a glob could give ${this.globbing} a file's name as an option; start it with ./`;
    const moves = this.moves.filter((move) => move !== undefined);
    if (moves.length < this.moves.length || moves.length > MAX_MOVES)
      refuse(`after this cd, ${fix}`);
    // Any cd may fail or be skipped.
    const ways: string[][] = [[]];
    for (const move of moves) ways.push(...ways.map((way) => [...way, move]));
    if (ways.some(this.surroundings.hasOptionLikeName)) refuse(fix);
  }
}
