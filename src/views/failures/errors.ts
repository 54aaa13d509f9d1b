/** Names and quotes errors. A name holds none of the job's data, so equal errors on different rows share it. */
import { shorten } from '../../base/format.js';
import { errorLineOf } from '../../spark/events/error-line.js';
import { failureKindOf, type FailureKind } from '../../spark/events/failures.js';
import { errorNameOf, rootErrorOf } from '../../spark/events/root-error.js';
import type { QuotedError } from '../schemas/failures.js';

export const TITLES: Readonly<Record<FailureKind, string>> = {
  'giant-row': 'A row grew too large',
  'broadcast-timeout': 'A broadcast timed out',
  'broadcast-too-large': 'A broadcast was too large',
  'result-too-large': 'The result was too large',
  'serialization-buffer': "Kryo's buffer overflowed",
  'disk-full': 'Disk full',
  'container-killed': "Killed for exceeding the container's memory",
  'out-of-memory': 'Out of memory',
  'python-memory': 'Python ran out of memory',
  'python-worker': 'A Python worker died',
  'fetch-failed': 'Fetch failed',
  evicted: 'Evicted from the node',
  reclaimed: 'Machine taken back or lost',
  unresponsive: 'Heartbeats stopped',
  killed: 'Killed by a signal',
  crashed: 'The JVM crashed',
  'executor-lost': 'Lost for an unknown reason',
};

interface ErrorName {
  readonly title: string;
  readonly callSite: string | null;
}

/** Spark's class for most failures of memory and machines is a bare `SparkException`, so their kind says more. */
export function nameOfError(text: string): ErrorName {
  const root = rootErrorOf(text);
  const kind = failureKindOf(text);
  const name = kind && text.includes('ExecutorLostFailure') ? titleOfLoss(kind) : kind && TITLES[kind];
  return { title: name ?? errorNameOf(root) ?? 'An error without a name', callSite: root.callSite ?? null };
}

/** For work that failed because its executor died in this way. */
export const titleOfLoss = (death: FailureKind): string =>
  death === 'executor-lost'
    ? 'Executor lost'
    : `Executor lost: ${TITLES[death].replace(/^./, (first) => first.toLowerCase())}`;

/** The history limits the length of errors, but not that of a cluster's reasons. */
const MAX_TEXT_LENGTH = 2500;
const MAX_MESSAGE_LENGTH = 400;
const MAX_BRIEF_LENGTH = 200;

export function quote(text: string | null | undefined): QuotedError | null {
  if (!text) return null;
  return {
    message: shorten(errorLineOf(text), MAX_MESSAGE_LENGTH),
    text: shorten(text, MAX_TEXT_LENGTH),
  };
}

/** For a list that has no room for stack traces. */
export function quoteBriefly(text: string): QuotedError {
  const message = shorten(errorLineOf(text), MAX_BRIEF_LENGTH);
  return { message, text: message };
}
