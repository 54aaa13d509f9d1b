/** Wide decimals as Spark and Parquet store them: two's complement, with the highest byte first. */

/** The most that Buffer reads and writes as a number. */
const MAX_NUMBER_BYTES = 6;

/** In as few bytes as hold the value and its sign. */
export function toBigEndian(value: bigint): Buffer {
  const number = Number(value);
  let length = 1;
  for (let bound = 0x80; length <= MAX_NUMBER_BYTES; length++, bound *= 0x100) {
    if (number < -bound || number >= bound) continue;
    const bytes = Buffer.allocUnsafe(length);
    bytes.writeIntBE(number, 0, length);
    return bytes;
  }
  while (BigInt.asIntN(8 * length, value) !== value) length++;
  const digits = BigInt.asUintN(8 * length, value).toString(16);
  return Buffer.from(digits.padStart(2 * length, '0'), 'hex');
}

export function fromBigEndian(bytes: Uint8Array, start: number, end: number): bigint {
  if (start < end && end - start <= MAX_NUMBER_BYTES) {
    let number = (bytes[start]! << 24) >> 24;
    for (let at = start + 1; at < end; at++) number = number * 0x100 + bytes[at]!;
    return BigInt(number);
  }
  let value = 0n;
  for (let at = start; at < end; at++) value = (value << 8n) | BigInt(bytes[at]!);
  return BigInt.asIntN(8 * (end - start), value);
}

/** As `toBigEndian`, for the little-endian long at `from`. Returns the number of bytes. */
export function longToBigEndian(longs: Int8Array, from: number, output: Uint8Array, at: number): number {
  let size = 8;
  while (size > 1 && longs[from + size - 1] === longs[from + size - 2]! >> 7) size--;
  for (let i = 0; i < size; i++) output[at + i] = longs[from + size - 1 - i]!;
  return size;
}
