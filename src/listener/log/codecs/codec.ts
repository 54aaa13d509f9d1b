/**
 * Turns compressed bytes into plain ones. It yields all that it can decode before it throws:
 * `CutShort` where the input stops early, and any other error where the input is corrupt.
 */
export type Decoder = (input: AsyncIterable<Buffer>) => AsyncGenerator<Buffer>;

/** The input ends inside a block, as the log of a running or killed application does. */
export class CutShort extends Error {
  override readonly name = 'CutShort';
}
