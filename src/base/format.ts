/** Numbers as people read them, to about three digits. */
import { KIB } from './byte-size.js';

const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

const short = (value: number): string => String(Number(value.toFixed(Math.abs(value) < 100 ? 1 : 0)));

export function formatBytes(bytes: number): string {
  const power = BYTE_UNITS.findLastIndex((_, i) => i === 0 || bytes >= KIB ** i);
  return `${short(bytes / KIB ** power)} ${BYTE_UNITS[power] ?? ''}`;
}

export function formatMs(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${short(ms / 1000)} s`;
  return ms < 7_200_000 ? `${short(ms / 60_000)} min` : `${short(ms / 3_600_000)} h`;
}

// This file does without Intl, whose first use adds 20 ms to every command.
export const formatCount = (count: number): string =>
  String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
export const formatRatio = (ratio: number): string => `${short(ratio)}×`;
export const formatShare = (share: number): string => `${short(share * 100)}%`;

export type Unit = 'bytes' | 'ms' | 'count' | 'ratio' | 'share';

export const FORMAT: Readonly<Record<Unit, (value: number) => string>> = {
  bytes: formatBytes,
  ms: formatMs,
  count: formatCount,
  ratio: formatRatio,
  share: formatShare,
};

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${Math.round(count) === 1 ? one : many}`;
}

/** "a, b and c", or "a, b, c and 4 more". */
export function listOf(items: readonly (string | number)[], most = 4): string {
  const shown =
    items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return shown.length < 2 ? shown.join() : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1) ?? ''}`;
}

/** Cuts to at most `length` UTF-16 units, never inside a character. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
