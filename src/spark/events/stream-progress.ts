/**
 * The figures in a Structured Streaming progress report. Its offsets, source and sink descriptions, event times
 * and observed metrics can hold users' data, so they are not read.
 */
import { z } from 'zod';
import { count, detail, id, text } from './fields.js';

export const isoTime = z.iso.datetime({ offset: true }).transform((written) => Date.parse(written));

const figure = detail(count);
/** Spark writes the text "NaN" for a rate that it could not work out. */
const rate = detail(z.number());

export const streamProgress = z.object({
  id: z.string(),
  runId: z.string(),
  name: text,
  timestamp: isoTime,
  batchId: id,
  durationMs: detail(z.record(z.string(), count)),
  eventTime: detail(z.object({ watermark: detail(z.string().transform(() => true)) })),
  sources: detail(
    z.array(
      z.object({
        numInputRows: figure,
        inputRowsPerSecond: rate,
        processedRowsPerSecond: rate,
        metrics: detail(
          z.object({ maxOffsetsBehindLatest: detail(z.string().min(1).transform(Number).pipe(count)) }),
        ),
      }),
    ),
  ),
  stateOperators: detail(
    z.array(
      z.object({
        numRowsTotal: figure,
        numRowsUpdated: figure,
        numRowsRemoved: figure,
        numRowsDroppedByWatermark: figure,
        memoryUsedBytes: figure,
        commitTimeMs: figure,
        numStateStoreInstances: figure,
      }),
    ),
  ),
});
