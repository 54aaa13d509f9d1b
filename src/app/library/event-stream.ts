import { z } from 'zod';
import { UserError } from '../../base/user-error.js';
import { securityOf } from '../../listener/kafka/security.js';
import type { ListenerEvent } from '../../spark/events/event-names.js';
import type { SparkEvent } from '../../spark/events/events.js';
import { KAFKA_CONFIG } from '../watch/service-config.js';

export interface EventStreamOptions {
  /** Each as `host:port`. */
  readonly brokers: readonly string[];
  /** By default `shufflewatch.events`. */
  readonly topic?: string;
  /** Wait for new events instead of stopping at the topic's current end. */
  readonly follow?: boolean;
  /** As in the config file's `kafka` section. */
  readonly tls?:
    boolean | { readonly caFile?: string; readonly certFile?: string; readonly keyFile?: string };
  /** As in the config file's `kafka` section. */
  readonly sasl?:
    | {
        readonly mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512';
        readonly username: string;
        readonly passwordFile?: string;
      }
    | { readonly mechanism: 'aws-msk-iam'; readonly region: string };
  /** Ends the iteration without an error. */
  readonly signal?: AbortSignal;
  /** Is called for a record that is not an event, a lost connection, and records that were deleted unread. */
  readonly onWarning?: (message: string) => void;
}

export interface StreamedEvent {
  readonly runId: string;
  readonly appId: string;
  /** Counts from 0 within one run, as one producer sent it. */
  readonly seq: number;
  readonly backfill: boolean;
  /** The event's checked fields, to be narrowed by `Event`. Undefined for a kind that shufflewatch does not read. */
  readonly event: SparkEvent | undefined;
  /** The whole event with every field, parsed on each call. */
  raw(): ListenerEvent;
}

/**
 * The topic's events from its beginning: redacted, joined from their parts, and in order within each
 * application. An event may come twice. Leaving the loop closes the connection.
 */
export async function* streamEvents(options: EventStreamOptions): AsyncGenerator<StreamedEvent, void> {
  const { topic = 'shufflewatch.events', follow = false, tls, sasl, signal, onWarning: log } = options;
  const config = KAFKA_CONFIG.safeParse({ tls, sasl });
  if (!config.success)
    throw new UserError(`The tls or sasl option is not valid: ${config.error.issues[0]?.message ?? ''}.`);
  const kafka = { brokers: checkedBrokers(options.brokers), topic, ...securityOf(config.data, process.env) };

  const { readStream } = await import('../../listener/kafka/consume/stream.js');
  for await (const record of readStream({ ...kafka, follow, signal, log })) {
    if (record.kind === 'rejected') {
      log?.(`Skipped offset ${record.offset}: ${record.reason}.`);
      continue;
    }
    const { runId, appId, seq, event, json } = record.envelope;
    yield {
      runId,
      appId,
      seq,
      backfill: record.backfill,
      event,
      raw: () => JSON.parse(json()) as ListenerEvent,
    };
  }
}

/** A JavaScript caller may pass the string in KAFKA_BROKERS, which would otherwise be spread into single letters. */
function checkedBrokers(brokers: unknown): string[] {
  const list = z.array(z.string().min(1)).min(1).safeParse(brokers);
  if (!list.success) throw new UserError('The brokers option must be a list, such as ["127.0.0.1:9092"].');
  return list.data;
}
