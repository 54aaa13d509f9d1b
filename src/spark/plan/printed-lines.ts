/** Reads a plan that is known only as indented text, so that two such plans can be compared line by line. */
import { withoutIds } from './expressions.js';

export interface PrintedLine {
  /** 0 for the root. */
  readonly depth: number;
  /** Such as `SortMergeJoin` or `Reused Exchange`. */
  readonly name: string;
  /** All that follows the name. */
  readonly rest: string;
  /** Equal for the same operator in another plan or run, where its ids and depth may differ. */
  readonly identity: string;
  /** The last word of the name, which an operator shares with its stand-ins: `Join` for any join, `Scan` for any scan. */
  readonly family: string;
  /** It only converts between rows and columns. Spark adds these as it runs each stage, so they are not AQE's choice. */
  readonly isConversion: boolean;
}

const INDENT = 2;
/** It tells whether AQE has finished, and nothing about the plan. */
const FINAL_FLAG = /(?<=AdaptiveSparkPlan) isFinalPlan=\w+/;
const PLAN_ID = /, \[(plan_)?id=#?\d+\]/g;

export function readPrintedLines(plan: string): PrintedLine[] {
  return plan
    .split('\n')
    .filter((line) => line.trim() !== '')
    .map(readLine);
}

function readLine(indented: string): PrintedLine {
  const line = indented.trim().replace(FINAL_FLAG, '');
  const [name = ''] = /^(?:Reused )?\w{0,80}/.exec(line) ?? [];
  return {
    depth: Math.floor((indented.length - indented.trimStart().length) / INDENT),
    name,
    rest: line.slice(name.length),
    identity: withoutIds(line.replace(PLAN_ID, '')),
    family: /[A-Z]?[a-z]*$/.exec(name)?.[0] ?? '',
    isConversion: line === 'ColumnarToRow' || line === 'RowToColumnar',
  };
}
