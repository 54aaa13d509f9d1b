import { z } from 'zod';
import { mostChangedFirst } from '../../../model/comparison.js';
import { mapPair } from '../../../model/identity/pair-up.js';
import { changedProblems, hasChanged, newOrGone } from '../../../report/changes.js';
import { readRunComparison } from '../../../views/runs/comparison.js';
import type { RunSummary } from '../../../views/schemas/run.js';
import { listFrom } from '../paging.js';
import { RUN, runIn, tool } from '../tool.js';

export const compareRuns = tool({
  name: 'compare_runs',
  title: 'Compare two runs',
  description:
    "Says what changed from one run to another. `ledger` is the second run's less the first's. The items are the settings that differ, then the problems that are new, gone or in both runs, then the queries whose plan, time or input changed, most changed first. Identical runs commonly differ by a tenth or more.",
  input: {
    before: RUN.describe('The first run: a run id, or an application id that has only one run'),
    after: RUN.describe('The second run'),
    failAbove: z
      .number()
      .min(0)
      .optional()
      .describe('Adds a verdict on whether the second run held at most this many percent more core time'),
  },
  read({ before, after, failAbove, offset }, history) {
    const gate = failAbove === undefined ? undefined : { failAbove };
    const comparison = readRunComparison(runIn(history(), before), runIn(history(), after), gate);
    const { verdict, ledger, settings, queries } = comparison;
    const changed = queries.filter(hasChanged).sort(mostChangedFirst);
    const changes = [
      ...settings.map((setting) => ({ kind: 'setting', ...setting })),
      ...changedProblems(comparison).map(({ pair, latest: { rule, cause, summary, place } }) => ({
        kind: 'problem',
        state: newOrGone(pair) || 'in both',
        ...{ rule, cause, summary, place },
        ...mapPair(pair, ({ severity, query, cost, money }) => ({
          severity,
          query,
          cost,
          wastedMoney: money?.amount ?? null,
        })),
      })),
      // Stages and joins would crowd out the other queries. `changes` sums them up, and open_query has them.
      ...changed.map((query) => ({ kind: 'query', ...query, joins: undefined, stages: undefined })),
    ];
    const head = {
      verdict,
      before: briefly(comparison.before),
      after: briefly(comparison.after),
      ledger,
      unchangedQueries: queries.length - changed.length,
    };
    return { head: offset === 0 ? head : {}, ...listFrom(changes, offset) };
  },
});

const briefly = (run: RunSummary): object => ({ ...run, findings: undefined, costliestOperator: undefined });
