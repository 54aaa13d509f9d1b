/** The current time, and the words such as 'today' that stand for a date or a time. */
import type { DataType } from '../../data-type.js';
import { dayOf, startOf } from './calendar.js';
import { findZone, sessionZone, zoneOf } from './zone.js';

const WORD = /^(?:now|(?:epoch|yesterday|today|tomorrow)(?![a-z])\s*(.*))$/i;
const DAYS_AHEAD: Readonly<Record<string, number>> = { yesterday: -1, today: 0, tomorrow: 1 };

let statementStart: bigint | undefined;

/** A statement is resolved synchronously, so each call in it sees the same time. */
export function currentInstant(): bigint {
  if (statementStart === undefined) queueMicrotask(() => (statementStart = undefined));
  return (statementStart ??= BigInt(Date.now()) * 1000n);
}

/** Returns undefined for any other text. As in Spark, a zone after the word must exist, and has no effect. */
export function datetimeNamed(text: string, type: DataType): number | bigint | undefined {
  const match = WORD.exec(text.trim());
  if (!match || (match[1] && !findZone(match[1]))) return undefined;
  const word = /^[a-z]+/.exec(match[0].toLowerCase())![0];
  if (word === 'epoch') return type.kind === 'date' ? 0 : 0n;
  const local = sessionZone().toLocal(currentInstant());
  const day = dayOf(local) + (DAYS_AHEAD[word] ?? 0);
  if (type.kind === 'date') return day;
  if (word === 'now') return type.kind === 'timestamp' ? currentInstant() : local;
  return zoneOf(type).toInstant(startOf(day));
}
