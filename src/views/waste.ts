import { sum } from '../base/statistics.js';
import type { Waste } from './schemas/common.js';

/** The costs are estimates, and two findings can claim the same time. */
export function totalWaste(parts: readonly Waste[]): Waste {
  return {
    wastedCoreMs: sum(parts.map((part) => part.wastedCoreMs)),
    wastedWallMs: sum(parts.map((part) => part.wastedWallMs)),
  };
}
