import { z } from 'zod';
import {
  GATE_STATUSES,
  type GateVerdict,
  type LedgerChange,
  type QueryComparison,
} from '../../model/comparison.js';
import type { TypeOf } from './common.js';
import { FINDING } from './finding.js';
import { LEDGER_FIELDS } from './ledger.js';
import { JOIN_SUMMARY, QUERY_TOTALS, STAGE_SUMMARY } from './query.js';
import { RUN_SUMMARY } from './run.js';

export function pairOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<Record<'before' | 'after', z.ZodNullable<Item>>, z.core.$strict> {
  return z.strictObject({
    before: item.nullable().describe('Null if the first run lacks it'),
    after: item.nullable().describe('Null if the second run lacks it'),
  });
}

const SETTING_CHANGE = pairOf(z.string())
  .extend({ key: z.string().describe("The setting's name") })
  .meta({ id: 'SettingChange', description: 'A Spark setting whose value differs between two runs.' });

export const QUERY_COMPARISON = pairOf(QUERY_TOTALS)
  .extend({
    settings: z.array(SETTING_CHANGE).describe('The changes that not all queries share'),
    changes: z.array(z.string()).describe("Sentences on what changed in the plan and in AQE's decisions"),
    joins: z.array(pairOf(JOIN_SUMMARY)).describe('Each join, in both runs'),
    stages: z.array(pairOf(STAGE_SUMMARY)).describe('Each stage, in both runs'),
  })
  .meta({
    id: 'QueryComparison',
    description: 'The same query in two runs.',
  }) satisfies z.ZodType<QueryComparison>;

export const LEDGER_CHANGE = LEDGER_FIELDS.ledger
  .unwrap()
  .pick({ heldCoreMs: true, core: true, wall: true })
  .meta({
    id: 'LedgerChange',
    description: "The second run's ledger less the first's. A time that fell is negative.",
  }) satisfies z.ZodType<LedgerChange>;

const GATE_VERDICT = z
  .strictObject({
    status: z.enum(GATE_STATUSES).describe('They give the exit statuses 0, 1 and 2'),
    failAbove: z.number().describe('The limit, in percent'),
    changePercent: z
      .number()
      .nullable()
      .describe('How much more core time the second run held. Null if the runs cannot be compared'),
    reason: z.string().describe('Why, in a sentence or two'),
  })
  .meta({
    id: 'GateVerdict',
    description: 'Whether the second run kept within `--fail-above`.',
  }) satisfies z.ZodType<GateVerdict>;

export const RUN_COMPARISON = z
  .strictObject({
    verdict: GATE_VERDICT.nullable().describe('Null without `--fail-above`'),
    before: RUN_SUMMARY.describe('The first run'),
    after: RUN_SUMMARY.describe('The second run'),
    ledger: LEDGER_CHANGE.nullable().describe('Null if a run has no ledger'),
    settings: z.array(SETTING_CHANGE).describe('The changes to the application, or to all its queries alike'),
    queries: z.array(QUERY_COMPARISON).describe('Every query, changed or not'),
    findings: z.array(pairOf(FINDING)).describe('The worst finding of each problem, in both runs'),
  })
  .meta({ id: 'RunComparison', description: 'The output of `diff`.' });
export type RunComparison = TypeOf<typeof RUN_COMPARISON>;
