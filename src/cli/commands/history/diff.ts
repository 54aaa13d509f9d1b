import { Store } from '../../../history/store.js';
import { renderComparison } from '../../../report/terminal/run-diff.js';
import { readRunComparison } from '../../../views/runs/comparison.js';
import { locateRun } from '../../../views/runs/locate.js';
import { command, type CommonOptions } from '../../options/common.js';
import { parseCount } from '../../options/values.js';
import { print, printJson } from '../../output.js';

export const diffCommand = command(
  'diff',
  'Show what changed between two runs: settings, AQE decisions, input, time and findings',
  'diff 791207e81df265df 0c5e1b7a94d3f286',
)
  .argument('<before>', 'the first run: a run id, or an application id that has only one run')
  .argument('<after>', 'the second run')
  .option('--limit <count>', 'how many changed queries to show; --json prints all', parseCount, 20)
  .action((before: string, after: string, { db, json, limit }: CommonOptions & { limit: number }) => {
    const comparison = Store.reading(db, (store) =>
      readRunComparison(locateRun(store, before), locateRun(store, after)),
    );
    if (json) printJson(comparison);
    else print(renderComparison(comparison, limit));
  });
