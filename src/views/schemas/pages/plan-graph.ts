import { z } from 'zod';
import { BYTES, COUNT, MS, STATUS, type TypeOf } from '../common.js';
import { FINDING } from '../finding.js';
import { OPERATOR_LINE } from '../operator.js';

const ABOVE = z.int().nullable().describe('The index in `nodes` of the node above it. Null for the root');

const OPERATOR = OPERATOR_LINE.omit({ query: true, parent: true, stage: true, stageShare: true })
  .extend({
    type: z.literal('operator').describe('An operator of the plan'),
    above: ABOVE,
    role: z
      .enum(['wrapper', 'subquery'])
      .nullable()
      .describe('A `wrapper` only hands its rows on. A `subquery` gives values to the operator above it'),
    subject: z.string().nullable().describe('What it works on, such as its table, keys or condition'),
    text: z
      .string()
      .describe("The start of the engine's own line for it, without the ids of expressions and plans"),
    stages: z
      .array(z.int())
      .describe('The stages that ran it, costliest first. For an exchange, those that fed it'),
    bytes: BYTES.nullable().describe(
      'What it shuffled, broadcast, wrote or sent to Python. Of a scan, the size of its files, of which it may read a part',
    ),
    adaptations: z.array(z.string()).describe('What AQE changed here, such as `was SortMergeJoin`'),
    findings: z
      .array(FINDING.pick({ fingerprint: true, rule: true, cause: true, severity: true }))
      .describe('The findings that point at it, worst first'),
  })
  .meta({ id: 'PlanOperator', description: 'An operator in the graph of a plan.' });
export type PlanOperator = TypeOf<typeof OPERATOR>;

const REUSE = z
  .strictObject({
    type: z.literal('reuse').describe('A second mention of something that runs once'),
    above: ABOVE,
    name: z.string().describe('The name of the operator that is reused'),
    original: z.int().nullable().describe('The id of that operator. Null if the plan does not have it'),
    rowsOut: COUNT.nullable().describe('The rows that it gave'),
  })
  .meta({ id: 'PlanReuse', description: 'A reused exchange, subquery or cache in the graph of a plan.' });

const GAP = z
  .strictObject({
    type: z.literal('gap').describe('Operators that a very large plan leaves out'),
    above: ABOVE,
    operators: COUNT.describe('How many they are'),
    coreMs: MS.nullable().describe('Their time together'),
  })
  .meta({ id: 'PlanGap', description: 'A part of a plan that its graph leaves out.' });

const STAGE = z.strictObject({
  id: z.int().describe("Spark's stage id"),
  status: STATUS,
  tasks: COUNT.describe('The tasks that it was planned with'),
  coreMs: MS.nullable().describe('The time of its tasks that succeeded'),
});
export type PlanStage = TypeOf<typeof STAGE>;

export const PLAN_GRAPH = z
  .strictObject({
    operators: COUNT.describe('How many operators the plan has, with those that are left out'),
    coreMs: MS.nullable().describe("The task time of the query's stages"),
    nodes: z
      .array(z.union([OPERATOR, REUSE, GAP]))
      .describe("A tree, with each node before its inputs and a join's left side first"),
    stages: z.array(STAGE).describe('The stages that ran these operators'),
  })
  .meta({ id: 'PlanGraph', description: "A query's newest plan, with what each operator did and cost." });
export type PlanGraph = TypeOf<typeof PLAN_GRAPH>;
export type PlanNode = PlanGraph['nodes'][number];
