/**
 * Masks credentials in free text: SQL, plans, error messages. Plans reach tens of megabytes, so every
 * pattern either looks a bounded distance ahead or consumes what it scans. Scrubbing twice changes nothing.
 */
import { isAllowedSetting } from './allowed-settings.js';

/** The mask that Spark itself uses. */
export const MASK = '*********(redacted)';

const SECRET_WORD = String.raw`secret|passw(?:or)?d|passphrase|pwd|token|credential|authorization|signature|\bsig\b|(?:access|account|api|private|encryption)[._-]?key`;
export const SECRET_NAME = new RegExp(SECRET_WORD, 'i');

// Plans print a column as `token#12` or `token:string`. Neither is an assignment, so join keys survive.
const NAME = String.raw`(?:${SECRET_WORD})[\w.-]{0,128}['"\x60]?`;
const ASSIGN = String.raw`\s{0,16}(?:=>?|->)\s{0,16}|: {1,16}`;
const QUOTED = String.raw`'[^'\\]*(?:(?:\\[^]|'')[^'\\]*){0,999}'?|"[^"\\]*(?:\\[^][^"\\]*){0,999}"`;
const BARE = String.raw`\{[^}]{0,999}\}|(?:(?:Basic|Bearer) )?[^\s;&"]*[^\s;&",)\]']`;

/** What SQL compares a column such as `token_id` with: `= b.token_id`, `= 5`, `= true`. */
const OPERAND = String.raw` = (?:[a-z_]\w{0,31}\.[a-z_]\w{0,63}|\d{1,3}|true|false|null)(?:[\s,;)]|$)`;

/** `password 'x'`, `"token":"x"`, `secret -> x`, `;pwd={x}`, `&sig=x` */
const NAMED_SECRET = new RegExp(
  String.raw`(${NAME})(?:(${ASSIGN}|:|\s{1,16})(${QUOTED})|(?!${OPERAND})(${ASSIGN})(?!\*{9})(?:${BARE}))`,
  'gi',
);

/** `://user:password@` unless the colon starts a port, `https://token@`, and Oracle's `user/password@` */
const URL_PASSWORD =
  /(:\/\/[^\s/:@]{0,256}:(?!\d{1,5}[/,;?\]]))[^\s'"]{1,512}@|(https?:\/\/)[^\s/:@'"]{1,512}@|(jdbc:oracle:\w{1,8}:[^\s/@]{1,128}\/)[^\s@]{1,256}@/g;

const SET_STATEMENT = /(?:^|;|\*\/)[ \t]{0,64}SET\s{1,64}`?([\w.:-]{1,256})`?\s{0,64}= ?/gim;
/** The SET that follows this is a clause of UPDATE or MERGE, unless the word stands in a comment. */
const UPDATE_HEAD = /(?:^|\n)[^-*\n]*\bUPDATE(?:\s+[\w.`]+){0,3}\s*$/i;
/** How the plan of a SET statement prints it. */
const SET_ARGUMENTS = /\(([\w.:-]{1,256}),Some\(/g;

/** Most text has none of the above, and one search costs less than four. */
const SUSPECT = new RegExp(String.raw`${SECRET_WORD}|@|\bSet(?:\s|Command)`, 'i');

export function scrubText(text: string): string {
  if (!SUSPECT.test(text)) return text;
  const statement = maskSetValue(text, SET_STATEMENT);
  return (statement.includes('SetCommand') ? maskSetValue(statement, SET_ARGUMENTS) : statement)
    .replace(URL_PASSWORD, `$1$2$3${MASK}@`)
    .replace(NAMED_SECRET, maskNamedSecret);
}

/** SET takes the whole rest of its statement as the value, line breaks included. */
function maskSetValue(text: string, pattern: RegExp): string {
  for (const { 0: head, 1: key = '', index } of text.matchAll(pattern)) {
    const isClause = /^\s*SET/i.test(head) && UPDATE_HEAD.test(linesBefore(text, index));
    if (!isClause && !isAllowedSetting(key)) return text.slice(0, index + head.length) + MASK;
  }
  return text;
}

/** Whole lines only, so that a comment is seen from its start. */
function linesBefore(text: string, end: number): string {
  const reach = 256;
  return end <= reach ? text.slice(0, end) : text.slice(end - reach, end).replace(/^.*/, '');
}

function maskNamedSecret(_: string, name: string, beforeQuoted = '', quoted = '', beforeBare = ''): string {
  const quote = quoted.charAt(0);
  return name + beforeQuoted + beforeBare + quote + MASK + quote;
}
