import type { Severity } from '../../../model/finding.js';
import { renderRun } from '../../../report/terminal/run.js';
import { command, failOnOption, type CommonOptions } from '../../options/common.js';
import { print, printJson } from '../../output.js';
import { deliverAlerts, logWhatWasNotPosted } from '../../steps/alerts.js';
import { applyFailOn } from '../../steps/fail-on.js';
import { withPipeline } from '../../steps/pipeline.js';
import { readingLogs } from '../../steps/reading-logs.js';

export const analyzeCommand = command(
  'analyze',
  'Read Spark event logs, store them and report what AQE could not fix',
  'analyze /var/log/spark/events --fail-on critical',
)
  .argument('<log...>', 'event logs, folders of them, or s3:// prefixes')
  .option('--notify', 'post the reports to Slack as well')
  .addOption(failOnOption())
  .action(async (paths: string[], options: CommonOptions & { notify?: true; failOn?: Severity }) => {
    const { analyzeLogs } = await import('../../../app/logs/analyze-logs.js');
    const notify = options.notify ?? false;
    await withPipeline(options, { slack: notify }, async (pipeline) => {
      const applications = await readingLogs((observer) =>
        analyzeLogs(pipeline, paths, { notify, ...observer }),
      );
      if (options.json) printJson({ applications });
      else if (applications.length > 0) print(applications.map((run) => renderRun(run)).join('\n\n'));
      if (notify) {
        await deliverAlerts(pipeline);
        logWhatWasNotPosted(pipeline, applications);
      }
      applyFailOn(applications, options.failOn);
    });
  });
