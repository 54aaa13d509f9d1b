/** A history as a platform team has it, and one as the release before the ledger left it. */
import Database from 'better-sqlite3';
import { DAY_MS } from '../../src/base/time-spans.js';
import { Store } from '../../src/history/store.js';
import { FIXED, onDay, pipelineWith, recording, SLOW } from '../money/runs.js';
import { analyzeEvents, eventsOf } from '../support/corpus.js';
import { pruneLater } from '../support/pruning.js';
import { copyOfFixture } from '../support/stored-histories.js';

/** The start of a day of `onDay`. */
export const day = (number: number) => Date.UTC(2027, 0, 29) + number * DAY_MS;

const PRICES = `
prices: { currency: CURRENCY }
routes:
  - { match: { owner: sales }, price: { coreHour: 36 } }
  - { match: { owner: risk }, price: { coreHour: 360000 } }`;

export const pricedIn = (currency: string, store?: Store) =>
  pipelineWith(PRICES.replace('CURRENCY', currency), store);

/** A run's owner is its user, unless a setting names another. */
export const runOf = (events, number: number, job: string, owner: string | null = null, pace = 1) =>
  onDay(number, events, { job, pace, user: owner });

/** Call it inside a test, whose clock it sets. */
export async function platformHistory() {
  const [skewed, failed, overlapping] = await Promise.all([
    eventsOf('skew-full-outer'),
    eventsOf('failure-result-size'),
    recording('pipelines/computed-four-times'),
  ]);
  // Retention leaves only this job's saving, in a currency that the history then gives up.
  const early = await pricedIn('USD');
  for (const [i, events] of [SLOW, FIXED].entries())
    analyzeEvents(runOf(events, i - 9, 'gone', 'sales'), early);
  await early.alerts.drain();
  await pruneLater(early.store, 401);

  const pipeline = await pricedIn('EUR', early.store);
  const logs = [
    runOf(SLOW, 0, 'orders', 'sales'),
    runOf(FIXED, 1, 'orders', 'sales'),
    runOf(FIXED, 2, 'orders', 'risk'),
    ...[10, 10, 10, 40].map((pace, i) => runOf(skewed, 3 + i, 'regressed', 'sales', pace)),
    runOf(overlapping, 7, 'unpriced'),
    runOf(skewed, 8, 'dear', 'risk'),
    runOf(failed, 9, 'crashing', 'risk'),
    runOf(failed, 10, 'crashed once'),
    runOf(failed, 11, 'crashing', 'risk'),
    runOf(skewed, 12, 'cut short', 'sales').slice(0, -20),
  ];
  for (const events of logs) analyzeEvents(events, pipeline);
  return pipeline.store;
}

/** The released history, whose run of `giant-row` has these findings too. Each differs from its own as given. */
export function releasedWith(
  ...others: { rule: string; stage?: number | null; coreMs: number; wallMs: number }[]
) {
  const path = copyOfFixture('format-8.db.zstd');
  const database = new Database(path);
  for (const { coreMs, wallMs, ...other } of others) {
    const changes = { ...other, fingerprint: other.rule, cost: { coreMs, wallMs } };
    database
      .prepare(
        `INSERT INTO sw_findings (run, scope, fingerprint, finding)
         SELECT run, scope, ?, json_patch(finding, ?) FROM sw_findings WHERE finding ->> 'rule' = 'row-skew'`,
      )
      .run(other.rule, JSON.stringify(changes));
  }
  database.close();
  return Store.open(path);
}
