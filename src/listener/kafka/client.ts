import { createRequire } from 'node:module';
import { connect, isIP } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import kafkajs, { type ISocketFactory, type Kafka } from 'kafkajs';
import { messageOf, UserError } from '../../base/user-error.js';
import type { Security } from './security.js';
import { retryingMechanism } from './sign-in.js';

export interface KafkaOptions extends Security {
  readonly brokers: string[];
  readonly topic: string;
  /** Aborting it closes every connection, for a caller that cannot wait for a broker that hangs. */
  readonly disconnectSignal?: AbortSignal;
}

const KEEP_ALIVE_MS = 60_000;

export function createClient(options: KafkaOptions): Kafka {
  const { brokers, topic, sasl } = options;
  const misspelled = brokers.length === 0 ? '' : brokers.find((broker) => !/^[\w.-]+:\d{1,5}$/.test(broker));
  if (misspelled !== undefined)
    throw new UserError(
      `"${misspelled}" is not a Kafka broker's address. Write HOST:PORT, as in localhost:9092.`,
    );
  if (!/^[\w.-]{1,249}$/.test(topic))
    throw new UserError(`"${topic}" is not a Kafka topic name. Use letters, digits, ".", "_" and "-".`);

  return new kafkajs.Kafka({
    clientId: 'shufflewatch',
    brokers,
    sasl: sasl && retryingMechanism(sasl),
    socketFactory: socketFactoryOf(options),
    connectionTimeout: 5000,
    // Each attempt tries the next broker. There are few, so that a broker that is down is reported soon.
    retry: { retries: Math.max(2, brokers.length), initialRetryTime: 200, maxRetryTime: 2000 },
    // Every problem that kafkajs logs also arrives as an error, which we report once.
    logLevel: kafkajs.logLevel.NOTHING,
  });
}

function socketFactoryOf({ tls, disconnectSignal: signal }: KafkaOptions): ISocketFactory {
  return ({ host, port, onConnect }) => {
    // Given a signal that is already aborted, Node reports an error and then connects all the same.
    signal?.throwIfAborted();
    const target = { host, port, signal };
    const socket = tls
      ? connectSecurely({ ...tls, ...target, servername: isIP(host) ? undefined : host }, onConnect)
      : connect(target, onConnect);
    return socket.setKeepAlive(true, KEEP_ALIVE_MS).setNoDelay(true);
  };
}

/** Whether the same request may succeed later, as when a broker restarts. */
export function isTransient(error: unknown): boolean {
  const cause = rootCause(error);
  if (!(cause instanceof kafkajs.KafkaJSError)) return false;
  return cause.retriable || /Coordinator|NoBroker|LockTimeout/.test(cause.name);
}

/**
 * Whether the broker refused the records only for being compressed. Event Hubs Standard sends the first of these codes.
 */
export function refusesCompression(error: unknown): boolean {
  const cause = rootCause(error);
  return (
    cause instanceof kafkajs.KafkaJSProtocolError &&
    ['UNSUPPORTED_FOR_MESSAGE_FORMAT', 'UNSUPPORTED_COMPRESSION_TYPE'].includes(cause.type)
  );
}

/** @param action Completes "Cannot ... Kafka", as "publish to" does. */
export function kafkaFailure(action: string, { brokers }: KafkaOptions, error: unknown): UserError {
  if (error instanceof UserError) return error;
  const cause = messageOf(rootCause(error)).replace(/[:.\s]+$/, '');
  return new UserError(`Cannot ${action} Kafka at ${brokers.join(',')}: ${cause}.`, { cause: error });
}

/** kafkajs wraps an error once for every layer that retried it. */
function rootCause(error: unknown): unknown {
  if (error instanceof kafkajs.KafkaJSAggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

interface RequestQueue {
  readonly pending: readonly unknown[];
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

// kafkajs 2.2.4 re-arms a timer without delay on every idle connection, which costs 4% of a core each.
// This reaches into its private code, which is why package.json pins the exact version.
const { prototype: queue } = createRequire(import.meta.url)('kafkajs/src/network/requestQueue') as {
  prototype: RequestQueue;
};
const scheduleCheck = queue.scheduleCheckPendingRequests;
queue.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0) scheduleCheck.call(this);
};
