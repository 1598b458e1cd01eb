const REQUEST_HEADING = "\n## My request for Codex:";
const LEADING_BLOCK = /^\s*<(ide_\w{1,30}|environment_context)>[\s\S]*?<\/\1>/;

/** What the user typed, less the open tabs and the selection that an editor puts before it. */
export function withoutEditorContext(prompt: string): string {
  // The last heading counts, since a selection may hold the same words.
  const heading = /^\s*# /.test(prompt) ? prompt.lastIndexOf(REQUEST_HEADING) : -1;
  let request = heading < 0 ? prompt : prompt.slice(heading + REQUEST_HEADING.length);
  for (let block = request.match(LEADING_BLOCK); block; block = request.match(LEADING_BLOCK))
    request = request.slice(block[0].length);
  return request;
}
