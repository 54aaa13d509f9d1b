/** What a comparison says of one query, in the terminal and on a page. */
import { formatCount, formatMs } from '../base/format.js';
import {
  joinKeysOf,
  type JoinSummary,
  type Pair,
  type QueryTotals,
  type StageSummary,
  type Usage,
} from '../model/comparison.js';
import { change, newOrGone } from './changes.js';
import { bytesText, coreTimeText, inputText, strategyText } from './terminal/sections.js';

/** For a figure that tasks report. A run whose log has no such tasks shows "unknown", where "none" would be a guess. */
export function measuredChange<T extends Pick<Usage, 'coreMs'>>(
  pair: Pair<T>,
  text: (item: T) => string,
): string {
  if (change(pair, text) === '') return '';
  return change(pair, (item) => text(item) || (item.coreMs > 0 ? '' : 'unknown'));
}

export function markIfNewOrGone(pair: Pair<unknown>, text: string): string {
  return [text, newOrGone(pair) && `(${newOrGone(pair)})`].filter(Boolean).join(' ');
}

export function queryFacts(query: Pair<QueryTotals>): string[] {
  const input = measuredChange(query, inputText);
  return [
    change(query, ({ status }) => status),
    `took ${change(query, ({ ms }) => formatMs(ms))}`,
    `core time ${change(query, ({ coreMs }) => coreTimeText(coreMs))}`,
    `cores ${change(query, ({ cores }) => (cores === null ? 'unknown' : formatCount(cores)))}`,
    input && `input ${input}`,
  ].filter(Boolean);
}

export function joinText(pair: Pair<JoinSummary>): string {
  return markIfNewOrGone(
    pair,
    change(pair, (join) => `Join on ${joinKeysOf(join)}, ${strategyText(join)}`),
  );
}

/** The columns of a table of stages, by their titles. */
export const STAGE_FIGURES: Readonly<Record<string, (pair: Pair<StageSummary>) => string>> = {
  AQE: (pair) => change(pair, ({ reads }) => reads.join(', ')),
  tasks: (pair) => change(pair, ({ tasks }) => formatCount(tasks)),
  'core time': (pair) => change(pair, ({ coreMs }) => coreTimeText(coreMs)),
  input: (pair) => measuredChange(pair, inputText),
  'shuffle write': (pair) => measuredChange(pair, ({ shuffleWriteBytes }) => bytesText(shuffleWriteBytes)),
  spill: (pair) => measuredChange(pair, ({ spillDiskBytes }) => bytesText(spillDiskBytes)),
};
