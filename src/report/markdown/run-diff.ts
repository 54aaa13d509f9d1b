/** What `diff --markdown` prints: a comment for a pull request. Users' text is only ever in lists, through `text.ts`. */
import { formatCount, formatMs, listOf } from '../../base/format.js';
import {
  joinKeysOf,
  mostChangedFirst,
  type QueryComparison,
  type SettingChange,
} from '../../model/comparison.js';
import { describeOrigin, withoutLabels } from '../../model/findings/place.js';
import { problemOf } from '../../model/findings/report.js';
import type { RunComparison } from '../../views/schemas/comparison.js';
import type { RunSummary } from '../../views/schemas/run.js';
import {
  change,
  changedProblems,
  hasChanged,
  newOrGone,
  VERDICT_WORDS,
  wasteText,
  type ProblemChange,
} from '../changes.js';
import { ledgerRows } from '../ledger-changes.js';
import { coreTimeText, inputText, strategyText } from '../terminal/sections.js';
import { code, prose } from './text.js';

export interface CommentOptions {
  /** The most entries in each list. */
  readonly limit: number;
  /** Also show what can hold SQL, errors and values: descriptions, quoted evidence and the runs' notes. */
  readonly includeData?: boolean;
}

/** GitHub refuses a comment of over 65,536 characters. These leave room for the rest, and for a text of the user's own. */
const MAX_BYTES = { plan: 22_000, findings: 22_000, settings: 6000, notes: 4000 };
/** Of the lines under one entry. */
const MAX_DETAILS = 8;

const MARKS = { passed: '✅', failed: '❌', undecided: '⚠️' } as const;
/** A number, a size, a switch or a class. Any other value is free text, which could be anything. */
const PLAIN_VALUE = /^[\w.,+-]*$/;

/** A list's item, and the lines that are nested under it. */
type Entry = readonly [line: string, ...details: string[]];

export function renderComment(comparison: RunComparison, options: CommentOptions): string {
  const { verdict, before, after, queries, settings } = comparison;
  const job = change(comparison, (run) => code(run.job));
  const notes = [...notesOn('first', before, options), ...notesOn('second', after, options)];
  const changed = queries.filter(hasChanged).sort(mostChangedFirst);
  const plan = list(changed, queryEntry, MAX_BYTES.plan, options);
  const findings = list(changedProblems(comparison), findingEntry, MAX_BYTES.findings, options);
  return [
    verdict
      ? `## ${MARKS[verdict.status]} ${VERDICT_WORDS[verdict.status]}: ${job}\n\n${verdict.reason}`
      : `## Two runs of ${job}`,
    list(notes, (note) => note, MAX_BYTES.notes, { limit: notes.length }),
    section('Ledger', ledgerTable(comparison) || 'A run has no ledger.'),
    section('Plan', plan || 'No query changed in its plan, its time or its input.'),
    section('Findings', findings || 'None in either run.'),
    section(
      'Settings',
      list(settings, (setting) => [settingText(setting, options)], MAX_BYTES.settings, options),
    ),
    `shufflewatch compared the runs ${code(before.runId)} and ${code(after.runId)}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

const section = (title: string, body: string): string => body && `### ${title}\n\n${body}`;

/** Cuts only between lines, since half a span of code would be markup again. */
function list<Item>(
  items: readonly Item[],
  entryOf: (item: Item, options: CommentOptions) => Entry,
  maxBytes: number,
  options: CommentOptions,
): string {
  const lines: string[] = [];
  let [room, shown] = [maxBytes, 0];
  const add = (line: string): boolean => (room -= Buffer.byteLength(line) + 1) >= 0 && lines.push(line) > 0;
  for (const item of items.slice(0, options.limit)) {
    const [line, ...details] = entryOf(item, options);
    if (!add(`- ${line}`)) break;
    shown++;
    const more = details.length > MAX_DETAILS ? [andMore(details.length - MAX_DETAILS)] : [];
    for (const detail of [...details.slice(0, MAX_DETAILS), ...more]) add(`  - ${detail}`);
  }
  if (shown < items.length) lines.push(`- ${andMore(items.length - shown)}`);
  return lines.join('\n');
}

const andMore = (count: number): string => `And ${formatCount(count)} more.`;

/** Without these notes, something that one run's log lacks would look like a change. */
function notesOn(which: string, run: RunSummary, { includeData }: CommentOptions): Entry[] {
  const { outcome, complete, unchecked, warnings } = run;
  const flaws = [
    outcome === 'failed' && 'failed',
    !complete && 'lacks some events',
    unchecked > 0 && 'could not be checked by every rule',
  ].filter((flaw) => flaw !== false);
  const details = includeData ? warnings.map((warning) => `Note: ${prose(warning)}`) : [];
  return flaws.length > 0 ? [[`The ${which} run ${listOf(flaws)}.`, ...details]] : [];
}

function ledgerTable(comparison: RunComparison): string {
  const rows = ledgerRows(comparison).map(({ name, isTotal, figures }) =>
    isTotal ? [name, ...figures].map((cell) => `**${cell}**`) : [`&emsp;${name}`, ...figures],
  );
  if (rows.length === 0) return '';
  return [['', 'Before', 'After', 'Change'], [':--', '--:', '--:', '--:'], ...rows]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

function queryEntry(query: QueryComparison, options: CommentOptions): Entry {
  const description = options.includeData && (query.after ?? query.before)?.description;
  return [
    queryLine(query),
    ...(description ? [`Description: ${code(description)}`] : []),
    ...query.changes.map(prose),
    ...(newOrGone(query) ? [] : query.joins.filter(newOrGone)).map((join) => {
      const text = change(join, (each) => `on ${joinKeysOf(each)}, ${strategyText(each)}`);
      return `A join is ${newOrGone(join)}: ${prose(text)}.`;
    }),
    ...query.settings.map((setting) => settingText(setting, options)),
  ];
}

function queryLine(query: QueryComparison): string {
  const tables = (query.after ?? query.before)?.tables ?? [];
  const status = change(query, (each) => each.status);
  const id = change(query, (each) => String(each.id ?? ''));
  const name = [
    `**${id ? `Query ${id}` : 'Spark job outside SQL'}**`,
    newOrGone(query) && `(${newOrGone(query)})`,
    tables.length > 0 && `on ${listOf(tables.map(code))}`,
  ];
  const input = change(query, inputText);
  const facts = [
    status !== 'succeeded' && status,
    `took ${change(query, ({ ms }) => formatMs(ms))}`,
    `task time ${change(query, ({ coreMs }) => coreTimeText(coreMs))}`,
    input && `input ${input}`,
  ];
  return `${name.filter(Boolean).join(' ')}: ${facts.filter(Boolean).join(', ')}`;
}

function settingText({ key, before, after }: SettingChange, { includeData }: CommentOptions): string {
  const isShown = includeData === true || [before, after].every((value) => PLAIN_VALUE.test(value ?? ''));
  const values = [before, after].map((value) => (value === null ? 'unset' : code(value)));
  return isShown ? `${code(key)}: ${values.join(' → ')}` : `${code(key)} changed`;
}

function findingEntry(problem: ProblemChange, { includeData }: CommentOptions): Entry {
  const { pair, latest } = problem;
  const { title, summary, fix, evidence } = problemOf(latest);
  const state = pair.before ? (pair.after ? 'In both' : 'Gone') : 'New';
  const waste = wasteText(problem);
  const origin = describeOrigin(includeData ? latest.place : withoutLabels(latest.place));
  const line = [
    `**${state}:** ${change(pair, ({ severity }) => severity)} ${code(title)}`,
    waste && `wasting ${waste}`,
    origin.length > 0 && `from ${origin.map(code).join(' · ')}`,
  ];
  const quotations = includeData ? evidence.filter(({ isQuoted }) => isQuoted) : [];
  return [
    `${line.filter(Boolean).join(', ')}. ${prose(summary)}`,
    ...(pair.before ? [] : [`Fix: ${prose(fix)}`]),
    ...quotations.map(({ label, value }) => `${prose(label)}: ${code(value)}`),
  ];
}
