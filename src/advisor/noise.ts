/** What differs between two runs of one failure. The text is in lower case; repeats are bounded. */
const NOISE = [
  // Dates, clock times, Unix times and durations.
  /\b\d{4}[-/]\d\d[-/]\d\d(?:t|\b)|\b\d\d?\/\d\d?\/\d{4}\b/,
  /\b(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?(?:\d\d? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]{0,2}(?:ary|ber)|ch|il|e|y|ust|tember)?(?: {1,2}\d\d?\b(?!:)(?:,? \d{4}\b)?| \d{4}\b)/,
  /(?<![\d:.])\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?(?:[+-]\d\d:?\d\d)?)?(?: ?[ap]m\b)?(?: ?(?:z|utc|gmt)\b)?(?!\d)/,
  /\b1\d{9}(?:\d{3})?\b/,
  /\b(?:\d{1,9}(?:\.\d{1,9})? ?(?:[nuμm]?s|secs?|(?:milli)?seconds?|mins?|minutes?|hours?|[mh](?=\d)))+\b/,
  // UUIDs, addresses and hashes. An HRESULT such as 0x80070005 names an error, and stays.
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/,
  /\b0x(?![8c]0[\da-f]{6}\b)[\da-f]{6,16}\b/,
  /(?<![a-z\d])(?=[a-f]{0,64}\d)(?=\d{0,64}[a-f])[\da-f]{7,128}(?![a-z\d])/,
  // Values that their label gives away.
  /\b(?:(?:request|req|trace|span|run|job|build|correlation)[ _-]?id|pid|process|seed|nonce|attempt|line|column)["']? ?[:=#]? ?["']?(?=[a-z_-]{0,64}\d)[\w-]{1,64}/,
  // A long run of letters and digits that mixes them too often to be a name.
  /(?<![a-z\d])(?=[a-z\d]{12})(?=(?:[a-z]{0,24}\d{1,24}(?=[a-z])){3})[a-z\d]{12,200}(?![a-z\d])/,
  /(?:\/private)?(?:(?:\/var)?\/tmp|\/var\/folders\/[\w+-]{2}\/[\w+-]{1,40}\/t|\/appdata\/local\/temp)\/[\w.-]{1,100}\/?/,
];
const ANY_NOISE = new RegExp(NOISE.map(({ source }) => source).join("|"), "g");

/** A file's line and column, which move with each edit, and a port that the system picked. */
const POSITION =
  /(?<=\.[a-z]{1,6})(?::\d{1,7}){1,2}|(?<=\.[a-z]{1,6})\(\d{1,7},\d{1,5}\)|(?<=localhost|127\.0\.0\.1|\[::1\]):\d{5}\b/g;

export const withoutNoise = (lowerCaseText: string): string =>
  lowerCaseText.replace(POSITION, "").replace(ANY_NOISE, " ");
