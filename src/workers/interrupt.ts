/** Aborts on Ctrl-C and its kin, so that a command ends its workers before it ends itself. */
export function onInterrupt(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => controller.abort());
  return controller.signal;
}

export const INTERRUPTED_EXIT_CODE = 130;
