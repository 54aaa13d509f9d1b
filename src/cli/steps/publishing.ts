import { loadConfig } from '../../app/config.js';
import { SafetyCopy } from '../../app/sinks/safety-copy.js';
import type { EventSink } from '../../listener/envelope.js';
import { kafkaOf, type CommonOptions } from '../options/common.js';
import { log } from '../output.js';

/** Where `run` sends its events when brokers are set. The job goes on even if Kafka fails. */
export async function publishingSink(options: CommonOptions): Promise<EventSink | undefined> {
  if (!options.brokers?.length) return undefined;
  const config = await loadConfig(options.config);
  const { KafkaSink } = await import('../../app/sinks/kafka-sink.js');
  const kafka = new KafkaSink(kafkaOf(options, config));
  const copy = new SafetyCopy();
  let hasEvents = false;
  return {
    write(envelopes) {
      hasEvents = true;
      copy.write(envelopes);
      kafka.write(envelopes);
    },
    async close() {
      const failure = await kafka.close();
      if (failure === undefined) {
        copy.discard();
        if (hasEvents) log(`Published the job's events to ${options.topic}. "watch" analyzes them.`);
        return;
      }
      const kept = copy.keepIn(config.kafka.unsentDir);
      log(
        'path' in kept
          ? `Warning: ${failure} The job's events are saved. Send them later with: shufflewatch ship --notify ${kept.path}`
          : `Warning: ${failure} The job's events could not be saved either: ${kept.fault}`,
      );
    },
  };
}
