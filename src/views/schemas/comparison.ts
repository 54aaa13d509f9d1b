import { z } from 'zod';
import type { QueryComparison } from '../../model/comparison.js';
import type { TypeOf } from './common.js';
import { FINDING } from './finding.js';
import { JOIN_SUMMARY, QUERY_TOTALS, STAGE_SUMMARY } from './query.js';
import { RUN_SUMMARY } from './run.js';

function pairOf<Item extends z.ZodType>(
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

const QUERY_COMPARISON = pairOf(QUERY_TOTALS)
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

export const RUN_COMPARISON = z
  .strictObject({
    before: RUN_SUMMARY.describe('The first run'),
    after: RUN_SUMMARY.describe('The second run'),
    settings: z.array(SETTING_CHANGE).describe('The changes to the application, or to all its queries alike'),
    queries: z.array(QUERY_COMPARISON).describe('Every query, changed or not'),
    findings: z.array(pairOf(FINDING)).describe('The worst finding of each problem, in both runs'),
  })
  .meta({ id: 'RunComparison', description: 'The output of `diff`.' });
export type RunComparison = TypeOf<typeof RUN_COMPARISON>;
