import type { Report } from '../../model/report.js';
import { renderReport } from '../../report/terminal.js';
import { interruptSignal } from '../interrupt.js';
import { command, kafkaOf, type CommonOptions } from '../options.js';
import { log, print } from '../output.js';
import { deliverAlerts, withPipeline } from '../steps.js';

export const watchCommand = command(
  'watch',
  'Consume events from Kafka, store and analyze them, and post reports',
  'watch --brokers 127.0.0.1:9092 --db history.db',
)
  .option('--once', 'stop once everything now in the topic is handled')
  .option('--group <id>', 'the consumer group (default: one that belongs to the history)')
  .action(async (options: CommonOptions & { once?: true; group?: string }) => {
    const kafka = kafkaOf(options);
    const signal = interruptSignal();
    const { watch } = await import('../../app/watch.js');
    const show = (report: Report): void => {
      print(options.json ? JSON.stringify(report) : `${renderReport(report)}\n`);
    };
    await withPipeline(options, { slack: true, print: show }, async (pipeline) => {
      await watch(pipeline, {
        ...kafka,
        group: options.group,
        until: options.once ? 'caught-up' : 'aborted',
        signal,
        log,
      });
      if (!signal.aborted) await deliverAlerts(pipeline);
    });
  });
