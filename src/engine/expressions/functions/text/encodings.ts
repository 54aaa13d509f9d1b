/** Conversions between strings and bytes, and hashes of bytes. */
import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { SqlError } from '../../../../spark/sql/sql-error.js';
import { BIGINT, BINARY, INT, STRING } from '../../../data-type.js';
import { unsupported } from '../../../unsupported.js';
import type { Expression } from '../../expression.js';
import {
  type Apply,
  type FunctionTable,
  overloaded,
  partial,
  plain,
  prepared,
  type ScalarFunction,
  takes,
} from '../definition.js';

const CHARSETS = new Map<string, BufferEncoding>([
  ['UTF-8', 'utf8'],
  ['ISO-8859-1', 'latin1'],
  ['UTF-16LE', 'utf16le'],
]);

const bytesOf = (binary: string): Buffer => Buffer.from(binary, 'latin1');
const hash = (algorithm: string, binary: string): string =>
  createHash(algorithm).update(binary, 'latin1').digest('hex');

export function fromHex(digits: string): string | null {
  if (!/^[\da-f]*$/i.test(digits)) return null;
  return Buffer.from(digits.length % 2 === 0 ? digits : `0${digits}`, 'hex').toString('latin1');
}

function fromBase64(text: string): string {
  const bytes = Buffer.from(text.replace(/[^\w+/=]|_/g, ''), 'base64');
  if (text.replace(/[^a-z\d+/]/gi, '').length % 4 !== 1) return bytes.toString('latin1');
  throw new SqlError(`'${text.slice(0, 80)}' is not base64`);
}

/** A conversion that would lose characters fails. */
function transcoding(decodes: boolean): ScalarFunction {
  return {
    resolve: decodes ? takes([BINARY, STRING], STRING) : takes([STRING, STRING], BINARY),
    implement: ({ args }) => {
      const encodingOf = prepared(args[1], (charset) => {
        const encoding = CHARSETS.get(charset.toUpperCase());
        if (encoding) return encoding;
        throw unsupported(`the character set ${charset}`);
      });
      return (input: string, charset: string) => {
        const [from, to] = decodes
          ? (['latin1', encodingOf(charset)] as const)
          : ([encodingOf(charset), 'latin1'] as const);
        const output = Buffer.from(input, from).toString(to);
        if (Buffer.from(output, to).toString(from) === input) return output;
        throw new SqlError(`[MALFORMED_CHARACTER_CODING] The value is not valid in ${charset}`);
      };
    },
  };
}

/** `decode(subject, search, result, ..., otherwise)` is a CASE in which NULL equals NULL. */
function asSearch([subject, ...rest]: readonly Expression[], apply: Apply): Expression | undefined {
  if (!subject || rest.length < 2) return undefined;
  return apply(
    'case',
    ...rest.map((arg, i) => (i % 2 === 0 && i < rest.length - 1 ? apply('<=>', subject, arg) : arg)),
  );
}

function urlDecode(text: string): string {
  try {
    return decodeURIComponent(text.replaceAll('+', ' '));
  } catch {
    throw new SqlError(`[CANNOT_DECODE_URL] '${text.slice(0, 80)}' is not URL-encoded`);
  }
}

export const toHex = (binary: string): string => bytesOf(binary).toString('hex').toUpperCase();

export const ENCODINGS: FunctionTable = {
  md5: plain([BINARY], STRING, (binary: string) => hash('md5', binary)),
  sha1: plain([BINARY], STRING, (binary: string) => hash('sha1', binary)),
  sha2: partial([BINARY, INT], STRING, (binary: string, bits: number) =>
    [0, 224, 256, 384, 512].includes(bits) ? hash(`sha${bits || 256}`, binary) : null,
  ),
  crc32: plain([BINARY], BIGINT, (binary: string) => BigInt(crc32(bytesOf(binary)))),
  hex: overloaded(
    plain([BINARY], STRING, toHex),
    plain([BIGINT], STRING, (value: bigint) => BigInt.asUintN(64, value).toString(16).toUpperCase()),
  ),
  unhex: partial([STRING], BINARY, fromHex),
  // Spark writes MIME's base64, in lines of 76 characters.
  base64: plain([BINARY], STRING, (binary: string) =>
    bytesOf(binary)
      .toString('base64')
      .replace(/.{76}(?=.)/g, '$&\r\n'),
  ),
  unbase64: plain([STRING], BINARY, fromBase64),
  encode: transcoding(false),
  decode: { ...transcoding(true), expand: asSearch },
  url_encode: plain([STRING], STRING, (text: string) =>
    new URLSearchParams({ '': text }).toString().slice(1),
  ),
  url_decode: plain([STRING], STRING, urlDecode),
};
