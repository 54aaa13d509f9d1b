/**
 * Masks secrets in free text: SQL, plans, error messages. Plans reach tens of megabytes, so every
 * pattern either looks a bounded distance ahead or consumes what it scans. Scrubbing twice changes nothing.
 */
import { EXCERPT_HEAD, maskExcerpts } from '../../spark/secrets/error-excerpts.js';
import { KEY_FUNCTION } from '../../spark/secrets/literal.js';
import { MASK, SECRET_WORD } from '../../spark/secrets/names.js';
import { maskSecretLiterals } from '../../spark/secrets/secret-literals.js';
import { isAllowedSetting } from './allowed-settings.js';

// Plans print a column as `token#12` or `token:string`. Neither is an assignment, so join keys survive.
const NAME = String.raw`(?:${SECRET_WORD})[\w.-]{0,128}['"\x60]?`;
const ASSIGN = String.raw`\s{0,16}(?:=>?|->)\s{0,16}|: {1,16}`;
const QUOTED = String.raw`'[^'\\]*(?:(?:\\[^]|'')[^'\\]*){0,999}'?|"[^"\\]*(?:\\[^][^"\\]*){0,999}"`;
const BARE = String.raw`\{[^}]{0,999}\}|(?:Bearer )?[^\s;&"]*[^\s;&",)\]']`;

/** What SQL compares a column such as `token` with: `= b.token`, `= 5`, `= true`, or `= lower('…')` once that is masked. */
const OPERAND = String.raw` = (?:(?:[a-z_]\w{0,31}\.[a-z_]\w{0,63}|\d{1,3}|true|false|null|\(select)(?:[\s,;)]|$)|[\w(]{1,64}['"]?\*{9})`;

/** `password 'x'`, `"token":"x"`, `secret -> x`, `;pwd={x}`, `&sig=x` */
const NAMED_SECRET = new RegExp(
  String.raw`(${NAME})(?:(${ASSIGN}|:|\s{1,16})(${QUOTED})|(?!${OPERAND})(${ASSIGN})(?!\*{9})(?:${BARE}))`,
  'gi',
);

/** After a colon, these are a column's type in a schema, a port or a line number. */
const TYPE_OR_NUMBER = String.raw`(?:string|(?:var)?char|binary|boolean|(?:tiny|small|big)?int|float|double|decimal|date|time(?:stamp\w{0,4})?|interval|array|map|struct|variant|vector|void|\d{1,5})\b`;

/** What stands between a name and its secret in a program or a command line, and how far the secret reaches. */
const OTHER_FORMS = [
  // .option("password", "x") and ['--password', 'x']
  [String.raw`['"],\s{0,16}'`, String.raw`[^'\\]*(?:\\[^][^'\\]*){0,999}`],
  [String.raw`['"],\s{0,16}"`, String.raw`[^"\\]*(?:\\[^][^"\\]*){0,999}`],
  // JSON inside a JSON string
  [String.raw`\\": ?\\"`, String.raw`[^"]*(?=\\")|[^"]+$`],
  // A Scala pair: (password,x)
  [String.raw`,(?<=\([\w.-]{1,256},)`, String.raw`[^\s,()]+(?=\))`],
  [String.raw` (?<=--[\w.-]{1,256} )`, String.raw`[^\s'"-]\S*`],
  ['>', '[^<>]{1,999}(?=</)'],
  [String.raw`:(?!${TYPE_OR_NUMBER})`, String.raw`[^\s'",;:<>()[\]{}/][^\s'",;)]*`],
  // Cut off before its closing quote
  [String.raw`\s{0,16}[=:]\s{0,16}"`, '[^"]+$'],
  // A header's value starts with a scheme, and there are many
  [String.raw`(?<=authorization): {1,16}`, String.raw`[^\s'"][^\n'"]*`],
].map(
  ([between, secret]) =>
    new RegExp(String.raw`((?:${SECRET_WORD})[\w.-]{0,128}${between})(?!\*{9})(?:${secret})`, 'gi'),
);

/** `://user:password@` unless the colon starts a port, `https://token@`, and Oracle's `user/password@` */
const URL_PASSWORD =
  /(:\/\/[^\s/:@]{0,256}:(?!\d{1,5}[/,;?\]]))[^\s'"]{1,512}@|(https?:\/\/)[^\s/:@'"]{1,512}@|(jdbc:oracle:\w{1,8}:[^\s/@]{1,128}\/)[^\s@]{1,256}@/g;

const SET_STATEMENT = /(?:^|;|\*\/)[ \t]{0,64}SET\s{1,64}`?([\w.:-]{1,256})`?\s{0,64}= ?/gim;
/** The SET that follows this is a clause of UPDATE or MERGE, unless the word stands in a comment. */
const UPDATE_HEAD = /(?:^|\n)[^-*\n]*\bUPDATE(?:\s+[\w.`]+){0,3}\s*$/i;
/** How the plan of a SET statement prints it. */
const SET_ARGUMENTS = /\(([\w.:-]{1,256}),Some\(/g;

/** Most text has none of the above, and one search costs less than all of them. */
const SUSPECT = new RegExp(
  String.raw`${SECRET_WORD}|${KEY_FUNCTION}|${EXCERPT_HEAD}|@|\bSet(?:\s|Command)`,
  'i',
);

/**
 * Masking can change how the surrounding text is read. Repeating until nothing changes gives the same result however
 * often an event is redacted on its way.
 */
const MAX_PASSES = 4;

export function scrubText(text: string): string {
  return scrubberOf([text], new Set())?.(text) ?? text;
}

/**
 * Scrubs texts that belong together, such as those of one event. Undefined if none of them can hold a secret.
 * @param secrets The secret literals known so far. Those found in these texts are added to it.
 */
export function scrubberOf(
  texts: readonly string[],
  secrets: Set<string>,
): ((text: string) => string) | undefined {
  if (secrets.size === 0 && !texts.some((text) => SUSPECT.test(text))) return undefined;
  const originals = [...new Set(texts)];
  let scrubbed = originals;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const before = scrubbed;
    scrubbed = maskSecretLiterals(before, secrets).map(maskCredentials);
    if (scrubbed.every((text, i) => text === before[i])) break;
  }
  const results = new Map(originals.map((text, i) => [text, scrubbed[i]]));
  return (text) => results.get(text) ?? text;
}

function maskCredentials(text: string): string {
  if (!SUSPECT.test(text)) return text;
  const statement = maskSetValue(maskExcerpts(text), SET_STATEMENT);
  const plan = statement.includes('SetCommand') ? maskSetValue(statement, SET_ARGUMENTS) : statement;
  return OTHER_FORMS.reduce(
    (rest, form) => rest.replace(form, `$1${MASK}`),
    plan.replace(URL_PASSWORD, `$1$2$3${MASK}@`),
  ).replace(NAMED_SECRET, maskNamedSecret);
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
