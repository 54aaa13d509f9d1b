/**
 * Memory for bytes that are needed only until the next call. A new buffer each time would miss the processor's cache,
 * and V8 runs a full garbage collection after every 64 MB of new buffers.
 */
export class ReusedBuffer {
  private bytes = Buffer.alloc(0);

  /** The first `kept` bytes are those of the last call, and the rest is undefined. */
  take(length: number, kept = 0): Buffer {
    if (length > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(Math.ceil(1.25 * length));
      this.bytes.copy(larger, 0, 0, kept);
      this.bytes = larger;
    }
    return this.bytes.subarray(0, length);
  }
}
