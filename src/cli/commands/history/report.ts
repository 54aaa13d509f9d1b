import { UserError } from '../../../base/user-error.js';
import { Store } from '../../../history/store.js';
import { locateRun } from '../../../views/runs/locate.js';
import { command, type CommonOptions } from '../../options/common.js';
import { print, printJson } from '../../output.js';
import { adoptConfiguredPrices } from '../../steps/prices.js';

export const reportCommand = command(
  'report',
  'Write one run as a standalone HTML file',
  'report 791207e81df265df --out run.html',
)
  .argument('<run>', 'a run id, or an application id that has only one run')
  .option(
    '-o, --out <file>',
    'the file to write, or - for standard output (default: shufflewatch-<run id>.html)',
  )
  .option('--query <id>', 'chart this query instead of the ones that matter most')
  .action(async (reference: string, options: CommonOptions & { out?: string; query?: string }) => {
    if (options.out === '-' && options.json)
      throw new UserError('--json and "--out -" cannot both use standard output.');
    await adoptConfiguredPrices(options);
    const { readRunReport } = await import('../../../views/run-page/report.js');
    const { reportPage } = await import('../../../report/html/pages/report.js');
    const { writeReport } = await import('../../../app/write-report.js');
    const report = Store.reading(options.db, (store) =>
      readRunReport(locateRun(store, reference), options.query),
    );
    const { runId } = report.run;
    // Any Kafka producer can choose the run id, so the id must not be able to name a path.
    const file = options.out ?? `shufflewatch-${runId.replace(/\W/g, '_')}.html`;
    if (file === '-') {
      print(reportPage(report));
      return;
    }
    await writeReport(file, reportPage(report));
    if (options.json) printJson({ runId, file });
    else print(file);
  });
