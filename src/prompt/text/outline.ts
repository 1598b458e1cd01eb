import { isListItem } from "./passages.ts";
import { lengthOf } from "./words.ts";

/** The length in words from which a form, a list and plain prose count as a long document. */
const LONG = { form: 60, list: 150, prose: 300 };
const LEAD_CHARS = 300;
const HEADING = /^\s*(?:#{1,6} |\*\*[^*]{1,60}\*\*:?$)|^[^.:：]{1,40}[:：]$/;
const CHECKBOX = /^\s*[-*] \[[ xX]\]/;
const TASK_LABEL =
  /^[\s#*]*(?:(?:your |the |user )?(?:task|goal|objective|problem|request|arguments)|tarea|objetivo|tarefa|tâche|objectif|aufgabe|ziel|задача|цель|任务|目标|タスク|目的|작업|목표)[\s*]*(?:[:：]|$)/i;

/** Whether the text is a template or a specification, in which one phrase means little. */
export function isDocument(text: string, words: string[]): boolean {
  if (words.length <= LONG.form) return false;
  const lines = text.split("\n");
  const count = (form: RegExp): number => lines.filter((line) => form.test(line)).length;
  const isForm = count(HEADING) >= 2 || count(CHECKBOX) >= 3;
  const isList = lines.filter(isListItem).length >= 5;
  return lengthOf(words) > (isForm ? LONG.form : isList ? LONG.list : LONG.prose);
}

/** Where a document says what it wants: its title, its opening, a labelled task, its last words. */
export function leadOf(text: string): string {
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  const titled = HEADING.test(lines[0] ?? "");
  const opening = lines.filter(
    (line, index) =>
      index === 0 ||
      (index === 1 && titled && !isListItem(line)) ||
      TASK_LABEL.test(line) ||
      (TASK_LABEL.test(lines[index - 1] ?? "") && HEADING.test(lines[index - 1] ?? "")),
  );
  const [before = "", last = ""] = ["", ...lines].slice(-2);
  const closes = !isListItem(last) && !/^\s/.test(last) && !HEADING.test(before);
  const closing = closes && (last.length > LEAD_CHARS || !opening.includes(last));
  const parts = opening.map((line) => line.slice(0, LEAD_CHARS));
  return [...parts, closing ? last.slice(-LEAD_CHARS) : ""].join("\n");
}
