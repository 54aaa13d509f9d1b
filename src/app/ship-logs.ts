import type { KafkaOptions } from '../listener/kafka/client.js';
import { EventProducer } from '../listener/kafka/producer.js';
import { readLog } from '../listener/log/read.js';
import { messageOf } from '../model/user-error.js';
import type { LogOptions } from './analyze-logs.js';
import { FatalError, forEachLog } from './each-log.js';

export interface Shipment {
  readonly log: string;
  readonly runId: string;
  readonly id: string;
  readonly events: number;
}

export async function shipLogs(
  kafka: KafkaOptions,
  paths: readonly string[],
  { notify, onUnreadable }: LogOptions,
): Promise<Shipment[]> {
  const producer = await EventProducer.connect(kafka);
  const shipments: Shipment[] = [];
  try {
    await forEachLog(
      paths,
      async (log) => {
        let shipment: Shipment | undefined;
        for await (const envelopes of readLog(log)) {
          await producer.send(envelopes, { backfill: !notify }).catch((error: unknown) => {
            throw new FatalError(messageOf(error), { cause: error });
          });
          const [first] = envelopes;
          if (first)
            shipment = {
              log: log.path,
              runId: first.runId,
              id: first.appId,
              events: (shipment?.events ?? 0) + envelopes.length,
            };
        }
        if (shipment) shipments.push(shipment);
      },
      onUnreadable,
    );
  } finally {
    await producer.close();
  }
  return shipments;
}
