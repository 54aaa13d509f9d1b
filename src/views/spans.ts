import { endOf } from '../model/account/core-timeline.js';
import type { Span } from './schemas/common.js';

/** Joins spans that overlap or lie at most `toleranceMs` apart. The result is in order of start. */
export function merged(spans: readonly Span[], toleranceMs = 0): Span[] {
  const result: { startMs: number; ms: number }[] = [];
  for (const span of spans.toSorted((a, b) => a.startMs - b.startMs)) {
    const last = result.at(-1);
    if (last && span.startMs <= endOf(last) + toleranceMs)
      last.ms = Math.max(last.ms, endOf(span) - last.startMs);
    else result.push({ startMs: span.startMs, ms: span.ms });
  }
  return result;
}

/** The periods between the first start and the last end that no span covers. */
export function gapsIn(spans: readonly Span[]): Span[] {
  const busy = merged(spans);
  return busy.flatMap((span, index) => {
    const next = busy[index + 1];
    return next ? [{ startMs: endOf(span), ms: next.startMs - endOf(span) }] : [];
  });
}

export const inOrder = <T extends Span>(spans: readonly T[]): T[] =>
  spans.toSorted((a, b) => a.startMs - b.startMs);
