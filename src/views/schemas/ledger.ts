import { z } from 'zod';
import {
  CORE_LINES,
  WALL_LINES,
  WASTE_LINES,
  type Holding,
  type Ledger,
  type LedgerPart,
} from '../../model/account/ledger.js';
import { DRIVER_PHASES } from '../../model/account/schedule.js';
import type { Unexplained } from '../../model/account/unexplained.js';
import { COUNT, MS, type TypeOf } from './common.js';

const CORE_TIME = z
  .strictObject({
    noJob: MS.describe('Idle while no Spark job ran'),
    tooFewTasks: MS.describe('Idle because the running stages never had enough tasks'),
    tail: MS.describe('Idle while the running stages waited for their last tasks'),
    scheduling: MS.describe('Idle for any other reason'),
    lost: MS.describe('In task attempts whose result was not used'),
    overhead: MS.describe('In deserialization, garbage collection, fetch wait and the handover of tasks'),
    work: MS.describe("The rest of the tasks' time"),
  })
  .meta({ id: 'CoreTime', description: 'Core time, by what the cores were doing.' });

const WALL_TIME = z
  .strictObject({
    startup: MS.describe('Until the first query or job had begun, and an executor was there'),
    driver: MS.describe('After that, while no stage ran'),
    stages: MS.describe('While some stage ran'),
  })
  .meta({ id: 'WallTime', description: 'Wall-clock time, by what the run was doing.' });

const LEDGER = z
  .strictObject({
    heldCoreMs: MS.describe("Each executor's cores times its life"),
    core: CORE_TIME.describe('Adds up to `heldCoreMs`'),
    wall: WALL_TIME.describe("Adds up to the run's duration, or to its time so far"),
    unexplained: CORE_TIME.omit({ work: true })
      .meta({ id: 'UnexplainedLines', description: 'Core time that no finding accounts for.' })
      .describe('The part of each line that would be left if every finding were fixed'),
    estimated: z
      .boolean()
      .describe('The log names no executor, so the cores are the most that tasks used at once'),
  })
  .meta({ id: 'Ledger', description: "Where a run's time went." }) satisfies z.ZodType<Ledger>;

export const HOLDING = z
  .strictObject({
    heldCoreMs: MS.describe('Its tasks, and its share of the cores that were idle meanwhile'),
    core: CORE_TIME.describe('Adds up to `heldCoreMs`'),
    wall: WALL_TIME.describe("Its share of the run's duration"),
  })
  .meta({ id: 'Holding', description: "A part of a run's ledger." }) satisfies z.ZodType<Holding>;

const CALL_SITE = z.string().describe("The line of the job's own code");

const LEDGER_PART = z
  .strictObject({
    phase: z.enum(['stage', ...DRIVER_PHASES]).describe('A stage attempt, or a phase in which no stage ran'),
    query: z.int().nullable().describe('The query. In `between-queries`, the query that came next'),
    job: z.int().nullable().describe("A stage's Spark job, or the job outside SQL that came next"),
    stage: z.int().nullable().describe('Null unless the phase is `stage`'),
    callSite: CALL_SITE.nullable().describe("The line of the job's own code, where Spark logs it"),
    entries: COUNT.describe(
      'Above 1 for a sum of entries with one phase and call site. The ids name the largest',
    ),
    ms: MS.describe('Its time'),
  })
  .meta({ id: 'LedgerPart', description: 'An entry of the ledger.' }) satisfies z.ZodType<LedgerPart>;

const UNEXPLAINED = z
  .strictObject({
    coreMs: MS.describe('The core time, without a usual start-up'),
    line: z.enum(WASTE_LINES).describe('The line that has most of it'),
    largest: LEDGER_PART.describe('Where most of it is'),
  })
  .meta({
    id: 'Unexplained',
    description: 'A large waste that has no finding.',
  }) satisfies z.ZodType<Unexplained>;

export const LEDGER_FIELDS = {
  ledger: LEDGER.nullable().describe("Where the run's time went"),
  unexplained: UNEXPLAINED.nullable().describe('Null unless much of the core time is unexplained'),
};

const LEDGER_LINE = z
  .strictObject({
    kind: z.enum(['core', 'wall']).describe('Whether its times are core time or wall-clock time'),
    line: z.enum([...CORE_LINES, ...WALL_LINES]).describe('Its name in the ledger'),
    ms: MS.describe('Its time'),
    unexplainedMs: MS.nullable().describe(
      'The part that no finding explains. Null for `work` and wall-clock time',
    ),
    parts: z.array(LEDGER_PART).describe('Its five largest entries'),
    queries: z
      .array(
        z.strictObject({ query: z.int().describe("Spark's SQL execution id"), ms: MS.describe('Its time') }),
      )
      .describe('The five queries with most of its time'),
    callSites: z
      .array(z.strictObject({ callSite: CALL_SITE, ms: MS.describe('Its time') }))
      .describe('The five call sites with most of its time'),
  })
  .meta({ id: 'LedgerLine', description: 'A line of the ledger, opened.' });
export type LedgerLine = TypeOf<typeof LEDGER_LINE>;

export const BREAKDOWN = z
  .array(LEDGER_LINE)
  .describe("The ledger's lines that are not 0, each kind largest first");
