import { findRun, recentRuns } from '../../history/runs.js';
import { Store } from '../../history/store.js';
import { renderRun, renderRunList } from '../../report/terminal.js';
import { command, parseCount, type CommonOptions } from '../options.js';
import { print, printJson } from '../output.js';

export const historyCommand = command(
  'history',
  'List the latest runs with their findings, or show one run in full',
  'history --limit 5',
)
  .argument('[run]', 'a run id, or an application id that has only one run')
  .option('--limit <count>', 'how many runs to list', parseCount, 20)
  .action((reference: string | undefined, options: CommonOptions & { limit: number }) => {
    const applications = Store.reading(options.db, (store) =>
      reference === undefined ? recentRuns(store, options.limit) : [findRun(store, reference)],
    );
    if (options.json) printJson({ applications });
    else if (reference === undefined) print(renderRunList(applications));
    else for (const run of applications) print(renderRun(run, { full: true }));
  });
