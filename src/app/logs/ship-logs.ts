import { messageOf } from '../../base/user-error.js';
import type { ShippingProgress } from '../../history/stream/log-progress.js';
import type { KafkaOptions } from '../../listener/kafka/client.js';
import { EventProducer } from '../../listener/kafka/producer.js';
import { identityOf, type EventLog } from '../../listener/log/layouts.js';
import { stateOf } from '../../listener/log/log-state.js';
import { readLog } from '../../listener/log/read.js';
import type { LogOptions } from './analyze-logs.js';
import { FatalError, forEachLog, logsUnder } from './each-log.js';
import { LogShipment, type Send } from './log-shipment.js';

export interface Shipment {
  readonly log: string;
  readonly runId: string;
  readonly id: string;
  readonly events: number;
}

export interface ShipOptions extends LogOptions {
  /** Remembers how far each remote log was shipped. A local log is always sent whole. */
  readonly shippingProgress?: ShippingProgress;
}

export async function shipLogs(
  kafka: KafkaOptions,
  paths: readonly string[],
  options: ShipOptions,
): Promise<Shipment[]> {
  const producer = await EventProducer.connect(kafka);
  const send: Send = (records) =>
    producer.sendRecords(records).catch((error: unknown) => {
      throw new FatalError(messageOf(error), { cause: error });
    });
  const shipments: Shipment[] = [];
  try {
    await forEachLog(
      await logsUnder(paths, options),
      async (log) => {
        const { run, events } = (await shipLog(log, send, options)) ?? { events: 0 };
        if (run) shipments.push({ log: log.path, runId: run.runId, id: run.appId, events });
      },
      options,
    );
  } finally {
    await producer.close();
  }
  return shipments;
}

async function shipLog(log: EventLog, send: Send, options: ShipOptions): Promise<LogShipment | undefined> {
  const shippingProgress = log.storage.isRemote ? options.shippingProgress : undefined;
  const version = shippingProgress && (await stateOf(log)).version;
  if (shippingProgress && shippingProgress.get(identityOf(log))?.version === version) return undefined;

  const shipment = new LogShipment(log, send, shippingProgress);
  for await (const envelopes of readLog(log)) await shipment.ship(envelopes, !options.notify);
  if (version) await shipment.finish(version);
  return shipment;
}
