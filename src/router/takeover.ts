/** An economy turn that has made this many requests is no longer routine. */
export const TAKEOVER_REQUESTS = 20;

/** Nor is one that has edited this many files. */
export const TAKEOVER_FILES = 4;
