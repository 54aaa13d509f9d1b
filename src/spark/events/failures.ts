/** What Spark's error messages say about why a job died. */

/** The first match wins: a failed broadcast or a giant row also mentions memory, and a lost executor also mentions a fetch. */
const SIGNATURES = {
  'giant-row':
    /Cannot grow BufferHolder|UnsafeArrayWriter.{0,80}too big|Cannot convert this array to unsafe format/,
  'broadcast-timeout': /Could not execute broadcast in|awaitResult[^]{0,1500}BroadcastExchangeExec/,
  'broadcast-too-large':
    /Not enough memory to build and broadcast|Cannot broadcast the table (?:that is larger than|over|with)/,
  'result-too-large': /bigger than spark\.driver\.maxResultSize/,
  'container-killed':
    /exceeding (?:physical |virtual )?memory limits|OOMKilled|exit (?:code|status)(?: is|:)? 137/i,
  'out-of-memory':
    /OutOfMemoryError|UNABLE_TO_ACQUIRE_MEMORY|not enough memory to build hash map|Can't acquire \d+ bytes/i,
  'disk-full': /No space left on device/,
  'fetch-failed': /FetchFailedException/,
};

export type FailureKind = keyof typeof SIGNATURES;

/** Undefined for a cancellation, an error in the data or the code, and anything else that tuning cannot fix. */
export function failureKindOf(message: string): FailureKind | undefined {
  return (Object.keys(SIGNATURES) as FailureKind[]).find((kind) => SIGNATURES[kind].test(message));
}
