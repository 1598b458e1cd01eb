const MIB = 1024 * 1024;

/** A longer prompt passes unrouted. */
export const MAX_PROMPT_CHARS = 8 * MIB;
/** One hook event on stdin, or one line of `route --batch`. */
export const MAX_EVENT_BYTES = 32 * MIB;
export const MAX_CONFIG_BYTES = MIB;
