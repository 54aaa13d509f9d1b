import { EQUI_JOIN_STRATEGIES } from '../../joins.js';
import type { Join } from '../../operator.js';
import { listAfter, splitArguments } from '../arguments.js';
import type { PrintedNode, Reading } from '../dialect.js';
import { ROWS_AND_SPILL } from './syntax.js';

const OTHER_STRATEGIES = [
  'BroadcastNestedLoopJoin',
  'CartesianProduct',
  'StreamingSymmetricHashJoin',
] as const;

const metricSources = {
  tasks: { ...ROWS_AND_SPILL, bytes: ['data size of build side'], ms: ['time to build hash map'] },
};

/** Reads `BroadcastHashJoin [k#8L], [k#10L], Inner, BuildRight, false`. */
export function readJoin({ name, text }: PrintedNode): Reading<Join> | undefined {
  const isNamed = (strategy: string): boolean => name === strategy || name.startsWith(`${strategy}(`);
  const other = OTHER_STRATEGIES.find(isNamed);
  if (other) return { kind: 'join', strategy: other, metricSources };
  const strategy = EQUI_JOIN_STRATEGIES.find(isNamed);
  if (!strategy) return undefined;

  const [left = '', right = '', type = '', ...rest] = splitArguments(text.slice(text.indexOf('[')));
  return {
    kind: 'join',
    strategy,
    type: type.replace(/\(.*/, ''),
    leftKeys: listAfter(left, '['),
    rightKeys: listAfter(right, '['),
    buildSide: rest[0] === 'BuildLeft' ? 'left' : rest[0] === 'BuildRight' ? 'right' : null,
    split: text.includes('(skew=true)'),
    hasCondition: rest.some((argument) => !/^(BuildLeft|BuildRight|true|false)$/.test(argument)),
    metricSources,
  };
}
