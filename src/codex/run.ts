/** The Codex process, running or about to start, whose settings apply to an event. */
export interface CodexRun {
  cwd: string;
  /** Its flags that change settings, as typed. Undefined for the Codex that started this process. */
  flags?: string[] | undefined;
  /** The id of the thread's model provider, where the door knows it. */
  provider?: string | undefined;
}
