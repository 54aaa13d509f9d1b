import { kafkaSink, type EventSink } from '../app/event-sinks.js';
import { kafkaIfSet, type CommonOptions } from './options.js';
import { log } from './output.js';

/** Where `run` sends its events when brokers are set. */
export async function publishingSink(options: CommonOptions): Promise<EventSink | undefined> {
  const kafka = kafkaIfSet(options);
  if (!kafka) return undefined;
  const sink = await kafkaSink(kafka);
  return {
    ...sink,
    async close() {
      await sink.close();
      log(`Published the job's events to ${kafka.topic}. "watch" analyzes them.`);
    },
  };
}
