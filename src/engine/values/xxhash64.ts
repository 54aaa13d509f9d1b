/**
 * XXH64. Node has no implementation, and the packages that have one initialize asynchronously, which an expression
 * cannot wait for.
 */
const [P1, P2, P3, P4, P5] = [
  0x9e3779b185ebca87n,
  0xc2b2ae3d27d4eb4fn,
  0x165667b19e3779f9n,
  0x85ebca77c2b2ae63n,
  0x27d4eb2f165667c5n,
];
const STRIPE = 32;

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotate = (value: bigint, bits: bigint): bigint => wrap(value << bits) | (wrap(value) >> (64n - bits));
const round = (lane: bigint, input: bigint): bigint => wrap(rotate(lane + input * P2, 31n) * P1);

function hashStripes(bytes: Buffer, seed: bigint): bigint {
  let lanes = [seed + P1 + P2, seed + P2, seed, seed - P1];
  for (let at = 0; at + STRIPE <= bytes.length; at += STRIPE)
    lanes = lanes.map((lane, i) => round(lane, bytes.readBigUInt64LE(at + 8 * i)));
  const sum = [1n, 7n, 12n, 18n].reduce((total, bits, i) => total + rotate(lanes[i]!, bits), 0n);
  return lanes.reduce((hash, lane) => wrap((hash ^ round(0n, lane)) * P1 + P4), sum);
}

export function xxhash64(bytes: Buffer, seed: bigint): bigint {
  let hash = (bytes.length >= STRIPE ? hashStripes(bytes, seed) : seed + P5) + BigInt(bytes.length);
  let at = bytes.length - (bytes.length % STRIPE);
  for (; at + 8 <= bytes.length; at += 8)
    hash = rotate(hash ^ round(0n, bytes.readBigUInt64LE(at)), 27n) * P1 + P4;
  for (; at + 4 <= bytes.length; at += 4)
    hash = rotate(hash ^ (BigInt(bytes.readUInt32LE(at)) * P1), 23n) * P2 + P3;
  for (; at < bytes.length; at++) hash = rotate(hash ^ (BigInt(bytes[at]!) * P5), 11n) * P1;
  hash = wrap(hash);
  hash = wrap((hash ^ (hash >> 33n)) * P2);
  hash = wrap((hash ^ (hash >> 29n)) * P3);
  return BigInt.asIntN(64, hash ^ (hash >> 32n));
}
