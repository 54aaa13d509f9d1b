/** Parsers for the values of options. Commander prints an error after the option's name and the bad value. */
import { InvalidArgumentError } from 'commander';
import { parseSpan, parseTime } from '../../base/time-spans.js';

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a positive whole number.');
  return Number(text);
}

export function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('It must be a port number, or 0 for any free port.');
  return Number(text);
}

export function parseDuration(text: string): number {
  const ms = parseSpan(text);
  if (ms === undefined) throw new InvalidArgumentError('It must be like 30m, 12h, 7d or 4w.');
  return ms;
}

export function parseAgeOrTime(text: string): number {
  const age = parseSpan(text);
  const time = age === undefined ? parseTime(text) : Date.now() - age;
  if (time === undefined)
    throw new InvalidArgumentError(
      'It must be an age such as 12h or 7d, or a time such as 2027-01-12 or 2027-01-12T08:00.',
    );
  return time;
}

export function parseFingerprint(text: string): string {
  if (!/^[0-9a-f]{12}$/.test(text)) throw new InvalidArgumentError('A fingerprint is 12 hexadecimal digits.');
  return text;
}
