import { plural } from '../../model/format.js';
import { oneLine } from '../../report/style.js';
import { command, kafkaOf, type CommonOptions } from '../options.js';
import { fail, print, printJson } from '../output.js';

export const shipCommand = command(
  'ship',
  'Publish Spark event logs to Kafka',
  'ship /var/log/spark/events --brokers 127.0.0.1:9092',
)
  .argument('<log...>', 'event logs, or folders of them')
  .option('--notify', 'have "watch" post their reports, instead of marking them as a backfill')
  .action(async (paths: string[], options: CommonOptions & { notify?: true }) => {
    const kafka = kafkaOf(options);
    const { shipLogs } = await import('../../app/ship-logs.js');
    const shipped = await shipLogs(kafka, paths, {
      notify: options.notify ?? false,
      onUnreadable: (error) => {
        fail(error.message);
      },
    });
    if (options.json) printJson({ shipped });
    else
      for (const { log, events, runId } of shipped)
        print(oneLine(`${log}: ${plural(events, 'event')} of run ${runId}`));
  });
