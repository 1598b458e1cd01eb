import { type Clause, readClauses } from "./controls/clauses.ts";
import { pattern } from "./controls/grammar.ts";
import { isListItem } from "./text/passages.ts";
import { toWords } from "./text/words.ts";

/**
 * Whether a prompt, a skill or an AGENTS.md asks for agents anywhere. Unlike a control, this only
 * lets Codex do what it would do without TokenX, so a condition or a loose wording counts too.
 */
export function requestsAgents(text: string): boolean {
  if (!ON_TOPIC.test(text)) return false;
  return linesInForce(text)
    .filter((line) => ON_TOPIC.test(line))
    .some((line) => {
      const clauses = readClauses(toWords(asProse(line)));
      return clauses.some((clause) => !isRuledOut(clause, clauses) && asks(clause));
    });
}

/** Most text stops here, before the patterns below, which take 20 ms to compile. */
const ON_TOPIC =
  /agent|spawn|deleg|explorer|reviewer|researcher|tester|(?:worker|helper)(?<=\b(?:launch|dispatch|spin|kick|fire|have|ask|let|get|tell|send|use)[\s\S]{0,150})|\b(?:fan|farm|hand)\b|代理|智能体|エージェント|에이전트|агент/i;

const IN_ANY_LANGUAGE = pattern(`[use using spawn ask] [^about modal the]{0,6} [subagent subagents]
  | [use using spawn] [^about modal the code]{0,3} agents (?! [word code])
  | spawn [^about modal code]{0,3} [agent agents]
  | [subagent subagents agents] [count some syllable each only]{0,6} [use spawn] ($ | syllable)`);

const SOME = String.raw`(?:an?|the|my|our|your|one|two|three|four|\d|some|several|multiple|another)`;
const JOB = "(?:explorer|reviewer|researcher|tester|worker|helper)s?";
const KIND = `(?:${JOB}|sub|child|background|separate|second|another|fresh|parallel|review|dedicated)`;
const SUBAGENT = `(?:subagents?|${KIND} agents?)`;
/** "A worker thread" and "the agent class" are parts of the user's program. */
const NOT_CODE = String.raw`\b(?! (?:thread|process|pool|node|queue|script|function|method|class|module|file|config\w*|list|table|string|header|api|sdk|code|test|panel|view|page|field|scheduler)(?:e?s)?\b)`;
const STARTS = String.raw`(?:spawn\w*|launch|dispatch|spin up|(?:kick|fire) off)`;
const EMPLOYS = `(?:${STARTS}|start|run|call|invoke|create|send|use|prefer|have|having|ask|let|get|tell)`;
const OPENS = "(?:^|(?:please|then|and|or|always|just|to|you|should|must|can|may|first|now) )";
const IN_ENGLISH = new RegExp(
  [
    String.raw`\b(?:${EMPLOYS}|by|via|with|through|in|to) (?:${SOME} )?(?:\S+ ){0,2}${SUBAGENT}${NOT_CODE}`,
    String.raw`\b${STARTS} (?:${SOME} )?(?:\S+ ){0,2}(?:${JOB}|agents?)${NOT_CODE}`,
    String.raw`\b${EMPLOYS} (?:${SOME} )?(?:\S+ )?(?:explorer|reviewer|researcher|tester)s?${NOT_CODE}`,
    String.raw`\b(?:have|ask|let|get|tell|send|use) ${SOME} (?:workers?|agents?)${NOT_CODE} (?!in |is |are )\w`,
    String.raw`\b(?:subagents?|agents?) (?:per|for each|in parallel)\b`,
    String.raw`${OPENS}delegate\b(?! (?:method|pattern|class|type|protocol|call|event)s?\b)`,
    String.raw`${OPENS}(?:fan|farm) (?:\w+ )?out\b|\bhand (?:this|it|that|these) (?:off|over)\b`,
  ].join("|"),
);

const NEGATOR = pattern("[never no solo]");
/** "Using subagents is not allowed", "verwende Subagenten nicht". */
const REFUSED_AFTER = pattern("forbidden | [agent agents subagent subagents] never (allowed | $)");
const OPENS_NEGATED = pattern("^ [turn thread]? [never solo]");
const OFFERS_ANOTHER = pattern("or");
const ONLY_ON_REQUEST = /\bonly\b.*\b(?:if|when|on)\b.*\b(?:ask(?:s|ed)?|request(?:s|ed)?|told)\b/;
const DISCOURAGED = /\b(?:is|are) (?:\w+ )?(?:discouraged|disabled|wasteful)\b/;

function asks({ shape, terms, words }: Clause): boolean {
  const whole = words.join(" ");
  if (REFUSED_AFTER.test(shape) || ONLY_ON_REQUEST.test(whole) || DISCOURAGED.test(whole)) {
    return false;
  }
  // A negation reaches to the next, which lifts it: "never merge without having a subagent look".
  let [shapeAt, wordAt] = [0, 0];
  return shape.split(NEGATOR).some((part, index) => {
    const negator = terms[shapeAt + part.length]?.words ?? [];
    const end = words.findIndex(
      (_, at) =>
        at >= wordAt && negator.length > 0 && negator.every((word, n) => words[at + n] === word),
    );
    const text = words.slice(wordAt, end < 0 ? undefined : end).join(" ");
    shapeAt += part.length + 1;
    wordAt = end + negator.length;
    return index % 2 === 0 && (IN_ANY_LANGUAGE.test(part) || IN_ENGLISH.test(text));
  });
}

/** "Do not commit, spawn subagents or push", "Never, ever, delegate". */
function isRuledOut(clause: Clause, clauses: Clause[]): boolean {
  const sentence = clauses.filter((other) => other.sentence === clause.sentence);
  const at = sentence.indexOf(clause);
  const negated = sentence.slice(0, at).find(({ shape }) => OPENS_NEGATED.test(shape));
  const isList = sentence.slice(at).some(({ shape }) => OFFERS_ANOTHER.test(shape));
  return negated !== undefined && (isList || negated.shape.length === 1);
}

const FORBIDDING_HEAD =
  /^[\s#*_]*(?:(?:you|what|things) (?:\w+ )?)?(?:never|do not|not|don['’]?ts?|avoid|forbidden|prohibited)(?: (?:ever|to|do|allowed|this|these|the following))*[\s*_:]*$/i;

/** Joins wrapped lines, and drops comments and the items under a heading such as "Never:". */
function linesInForce(text: string): string[] {
  const lines = text
    .replace(/<!--[\s\S]{0,4000}?-->/g, "")
    .replace(/(?<=[a-z,]) ?\r?\n[ \t]{0,20}(?=[a-z])/g, " ")
    .split(/\r?\n/);
  let isForbidden = false;
  return lines.filter((line) => {
    if (line.trim() && !isListItem(line)) isForbidden = FORBIDDING_HEAD.test(line);
    return !isForbidden;
  });
}

/** Instructions put a role or the tool in backticks, which elsewhere mark code. */
const asProse = (line: string): string =>
  line
    .replace(/`([\w-]+)`|\*\*|__/g, "$1")
    .replace(/\bspawn_agent\b/g, "spawn subagents")
    .replace(/\b(?:do not|don['’]?t|never) (?:hesitate|forget) to\b/gi, "");
