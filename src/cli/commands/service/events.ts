import { once } from 'node:events';
import { loadConfig } from '../../../app/config.js';
import { interruptSignal } from '../../interrupt.js';
import { command, kafkaOf, type CommonOptions } from '../../options/common.js';
import { log } from '../../output.js';

export const eventsCommand = command(
  'events',
  'Print the event stream as JSON lines, from its beginning',
  'events --brokers 127.0.0.1:9092 --follow',
)
  .option('--follow', 'keep waiting for new events')
  .action(async (options: CommonOptions & { follow?: true }) => {
    const kafka = kafkaOf(options, await loadConfig(options.config));
    const { readStream } = await import('../../../listener/kafka/consume/stream.js');
    for await (const record of readStream({
      ...kafka,
      follow: options.follow ?? false,
      signal: interruptSignal(),
      log,
    })) {
      if (record.kind === 'rejected') log(`Skipped offset ${record.offset}: ${record.reason}.`);
      else if (!process.stdout.write(`${record.envelope.json()}\n`)) await once(process.stdout, 'drain');
    }
  });
