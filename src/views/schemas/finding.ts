/** The rules make findings, so `model` defines their type. `satisfies` keeps this schema in step with it. */
import { z } from 'zod';
import { FORMAT, type Unit } from '../../base/format.js';
import { ENGINES } from '../../model/engine-name.js';
import { SEVERITIES, type Finding } from '../../model/findings/finding.js';
import { LANGUAGES } from '../../spark/events/language.js';
import { BYTES, COUNT, MS, SETTINGS, TIME, WASTE, type TypeOf } from './common.js';
import { AMOUNT, WASTED_MONEY } from './money.js';
import { PLACE } from './place.js';

const EVIDENCE = z
  .union([
    z.strictObject({
      label: z.string().describe('What the value is, in words'),
      value: z.number().describe('A figure'),
      unit: z.enum(Object.keys(FORMAT) as Unit[]).describe("The figure's unit"),
      basis: z.enum(['measured', 'estimated', 'setting']).describe('Where the figure comes from'),
    }),
    z.strictObject({
      label: z.string().describe('What the value is, in words'),
      value: z.string().describe("Text that may quote the job's data. It has no `unit`"),
      basis: z.literal('measured').describe('Text is always measured'),
    }),
  ])
  .meta({ id: 'Evidence', description: 'A figure or a quotation that supports a finding.' });

const REMEDY = z
  .strictObject({
    text: z.string().describe('What to change, and why'),
    settings: SETTINGS.describe('Spark settings to apply together. Empty where no setting helps'),
    forms: z
      .strictObject({
        sql: z.string().nullable().describe('As SET statements. Null if Spark reads one only at start-up'),
        sparkSubmit: z.string().describe('As flags of spark-submit'),
        sparkDefaults: z.string().describe('As lines of spark-defaults.conf'),
        emr: z.string().describe("As an EMR cluster's configuration"),
      })
      .nullable()
      .describe('The same settings, ready to paste'),
    code: z.string().nullable().describe("A sketch of the change, with the job's own keys and tables"),
    language: z
      .enum(LANGUAGES)
      .optional()
      .describe(
        'The language of `code`, or else of the job. Absent if an earlier release stored the finding',
      ),
    prediction: z.string().nullable().describe('What the change should do'),
    verification: z
      .strictObject({
        status: z.enum(['verified', 'failed']).describe('Whether the change cured the problem'),
        engine: z.enum(ENGINES).describe('Where the change was tried'),
        at: TIME.describe('When the change was tried'),
        settings: SETTINGS.describe('The settings that were tried. Empty for a rewrite'),
        rewrite: z.string().nullable().describe('The file name of the rewritten job'),
        outcome: z.string().describe('What happened, in a phrase'),
      })
      .optional()
      .describe('The latest result of `verify` for this problem. Absent until `verify` has tried it'),
  })
  .meta({ id: 'Remedy', description: 'How to fix a finding.' });

export const FINDING = z
  .strictObject({
    rule: z.string().describe('The rule that made the finding'),
    cause: z.string().nullable().describe("One of the rule's causes, if it has any"),
    severity: z.enum(SEVERITIES).describe('How serious the problem is'),
    fingerprint: z.string().describe('Identifies the problem, and stays the same in later runs of the job'),
    query: z.int().nullable().describe("Spark's SQL execution id. Null outside SQL, and for the application"),
    stage: z.int().nullable().describe("Spark's stage id, if the problem is in one stage"),
    summary: z.string().describe('What happened, in a sentence or two'),
    place: PLACE.describe('Where in the job to look'),
    cost: z
      .strictObject({
        wallMs: MS.describe('How much sooner the run would end'),
        coreMs: MS.describe('How much less core time it would hold'),
        upperBound: z.boolean().describe('A fix saves this much at best'),
      })
      .nullable()
      .describe('What a fix saves. Null where no saving is claimed, as for a failure'),
    wastedMoney: AMOUNT.optional().describe('`cost.coreMs` in money. Absent without a cost or a price'),
    evidence: z
      .record(z.string(), EVIDENCE)
      .describe("The figures behind the finding, under the keys that the rule's page lists"),
    histogram: z
      .array(
        z.strictObject({
          upToBytes: BYTES.describe('The upper limit of the bucket'),
          tasks: COUNT.describe('The tasks in the bucket'),
        }),
      )
      .describe("The stage's tasks by size"),
    remedy: REMEDY.describe('What to change'),
    fatal: z.literal(true).optional().describe('Only on a failure that the application did not go on from'),
  })
  .meta({ id: 'Finding', description: 'What one rule found in one place.' }) satisfies z.ZodType<Finding>;

export const PROBLEM = FINDING.extend({
  queries: COUNT.describe('How many queries had the problem'),
  coreMsAtStake: MS.describe(
    'What alerts go by: the cost in core time or, where the evidence gives it, that of the stages involved',
  ),
}).meta({
  id: 'Problem',
  description: "The worst of a run's findings with one fingerprint, with the total `cost` of them all.",
});
export type Problem = TypeOf<typeof PROBLEM>;

export const HEADLINE = FINDING.pick({ fingerprint: true, rule: true, cause: true, severity: true })
  .extend({ ...WASTE.shape, wastedMoney: WASTED_MONEY })
  .meta({ id: 'Headline', description: 'A problem as a list shows it. A failure claims no waste.' });
export type Headline = TypeOf<typeof HEADLINE>;
