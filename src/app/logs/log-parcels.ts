import { parcelOf, type Parcel } from '../../history/record/parcel.js';
import type { EventLog } from '../../listener/log/find.js';
import { endsWholeLog } from '../../listener/log/parse/log-parser.js';
import { readLog } from '../../listener/log/read.js';
import type { RunRef } from '../../model/run.js';

export interface LogParcel extends Parcel {
  readonly run: RunRef;
  /** This is the last parcel of a log that was read to the application's end. */
  readonly isWhole: boolean;
}

export async function* parcelsOf(log: EventLog): AsyncGenerator<LogParcel> {
  for await (const envelopes of readLog(log, { knownOnly: true })) {
    const [first] = envelopes;
    if (!first) continue;
    yield {
      ...parcelOf(envelopes.flatMap(({ event }) => event ?? [])),
      run: { runId: first.runId, appId: first.appId },
      isWhole: envelopes.some(endsWholeLog),
    };
  }
}
