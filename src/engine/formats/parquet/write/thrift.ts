/** Thrift's compact protocol, as a tree that keeps each field's wire type so that it can be written back. */

export type Struct = Map<number, Field>;

export interface Field {
  readonly type: number;
  /** Integers are decoded. Booleans, bytes, doubles and strings stay as their bytes. */
  readonly value: bigint | Uint8Array | Struct | List;
}

export interface List {
  readonly itemType: number;
  readonly items: Field['value'][];
}

const [TRUE, FALSE, BYTE, I64, DOUBLE, BINARY, STRUCT] = [1, 2, 3, 6, 7, 8, 12];
/** A list's length shares a byte with its type, unless it is this or more. */
const LONG_LIST = 15;

export function decodeStruct(bytes: Uint8Array): Struct {
  let at = 0;
  const varint = (): bigint => {
    const byte = BigInt(bytes[at++]!);
    return byte < 0x80n ? byte : (byte & 0x7fn) | (varint() << 7n);
  };
  const signed = (): bigint => {
    const zigzag = varint();
    return (zigzag >> 1n) ^ -(zigzag & 1n);
  };

  const value = (type: number): Field['value'] => {
    const start = at;
    if (type === STRUCT) return struct();
    if (type > BYTE && type <= I64) return signed();
    if (type <= BINARY) {
      const size = type === BINARY ? Number(varint()) : type === DOUBLE ? 8 : 1;
      return bytes.subarray(start, (at += size));
    }
    const header = bytes[at++]!;
    const length = header >> 4 === LONG_LIST ? Number(varint()) : header >> 4;
    return { itemType: header & 15, items: Array.from({ length }, () => value(header & 15)) };
  };

  const struct = (): Struct => {
    const fields: Struct = new Map();
    for (let id = 0, header = bytes[at++]!; header !== 0; header = bytes[at++]!) {
      const type = header & 15;
      id = header >> 4 === 0 ? Number(signed()) : id + (header >> 4);
      fields.set(id, { type, value: type === TRUE || type === FALSE ? new Uint8Array() : value(type) });
    }
    return fields;
  };
  return struct();
}

export function encodeStruct(root: Struct): Buffer {
  const bytes: number[] = [];
  const varint = (number: bigint): void => {
    for (; number >= 0x80n; number >>= 7n) bytes.push(Number(number & 0x7fn) | 0x80);
    bytes.push(Number(number));
  };

  const write = (value: Field['value']): void => {
    if (typeof value === 'bigint') varint((value << 1n) ^ (value >> 63n));
    else if (value instanceof Uint8Array) for (const byte of value) bytes.push(byte);
    else if (value instanceof Map) {
      let last = 0;
      for (const [id, field] of value) {
        const isNear = id > last && id - last <= 15;
        bytes.push(((isNear ? id - last : 0) << 4) | field.type);
        if (!isNear) write(BigInt(id));
        write(field.value);
        last = id;
      }
      bytes.push(0);
    } else {
      bytes.push((Math.min(value.items.length, LONG_LIST) << 4) | value.itemType);
      if (value.items.length >= LONG_LIST) varint(BigInt(value.items.length));
      value.items.forEach(write);
    }
  };
  write(root);
  return Buffer.from(bytes);
}
