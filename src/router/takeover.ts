/** An economy turn that has made this many requests is no longer routine. */
export const TAKEOVER_REQUESTS = 20;
