import { z } from 'zod';
import { COUNT, SETTINGS, type TypeOf } from './common.js';
import { FAILURES } from './failures.js';
import { BREAKDOWN } from './ledger.js';
import { OPERATOR_LINE } from './operator.js';
import { ORIGIN } from './place.js';
import { QUERY_SUMMARY } from './query.js';
import { RUN_SUMMARY } from './run.js';

const RUN_ALERT = z.strictObject({
  channel: z.string().describe('Where the alert goes'),
  kind: z.string().describe('Such as `report`'),
  status: z.string().describe('Whether the alert was sent, as in the SQL view `alerts`'),
  reason: z.string().nullable().describe('Why the alert was not sent'),
});

export const RUN_DETAILS = z
  .strictObject({
    applications: z.tuple([RUN_SUMMARY]).describe('The run, as the only entry'),
    failures: FAILURES.describe('What ended the run, and the latest of its other failures'),
    breakdown: BREAKDOWN,
    settings: SETTINGS.describe("The application's Spark settings"),
    queries: z.array(QUERY_SUMMARY).describe('The longest queries, in order of start'),
    origins: z.array(ORIGIN).describe('Where each of those queries came from, in the same order'),
    operators: z.array(OPERATOR_LINE).describe('The five costliest operators of each of those queries'),
    omittedQueries: COUNT.describe('How many shorter queries are left out'),
    alerts: z.array(RUN_ALERT).describe("The run's alerts, oldest first"),
  })
  .meta({ id: 'RunDetails', description: 'The output of `history RUN`.' });
export type RunDetails = TypeOf<typeof RUN_DETAILS>;
