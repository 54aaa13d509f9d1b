/** What the people who run the service look at. */
import { z } from 'zod';
import { COUNT, TIME, type TypeOf } from './common.js';

export const QUARANTINE = z
  .strictObject({
    quarantined: z
      .array(
        z.strictObject({
          at: TIME.describe('When the record was read'),
          topic: z.string().describe('The Kafka topic'),
          partition: COUNT.describe('The partition of the topic'),
          offset: z.string().describe("The record's offset"),
          reason: z.string().describe('Why the record is not an event'),
        }),
      )
      .describe('The Kafka records that were not events, newest first'),
  })
  .meta({ id: 'Quarantine', description: 'The output of `quarantine`.' });
export type Quarantine = TypeOf<typeof QUARANTINE>;

export const ACTIVE_SILENCES = z
  .strictObject({
    silences: z
      .array(
        z.strictObject({
          id: COUNT.describe('The id that `silence --expire` takes'),
          job: z.string().nullable().describe('The pattern of job names. Null matches any job'),
          rule: z.string().nullable().describe('Null matches any rule'),
          fingerprint: z.string().nullable().describe('Null matches any problem'),
          reason: z.string().describe('Why the alerts are muted'),
          expiresAt: TIME.describe('When the silence ends'),
        }),
      )
      .describe('The active silences, the soonest to end first'),
  })
  .meta({ id: 'ActiveSilences', description: 'The output of `silence`.' });
export type ActiveSilences = TypeOf<typeof ACTIVE_SILENCES>;
