/**
 * Frames text after a label, unchanged: one line follows a space, and several lines go in a fence
 * that nothing inside them can close.
 */
export function quoteText(text: string): string {
  if (!/[\n\r\u0085\u2028\u2029]/.test(text)) return ` ${text}`;
  const longestRun = (text.match(/`+/g) ?? []).reduce((max, run) => Math.max(max, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `\n${fence}\n${text}\n${fence}`;
}
