import type { SideBySide } from '../../../views/schemas/pages/side-by-side.js';
import type { Links, Parameters } from '../links.js';
import { RunLinks } from '../run-links.js';

/** The addresses of each run's parts, and of the other pages of this comparison. */
export interface DiffLinks extends Readonly<Record<'before' | 'after', RunLinks>> {
  readonly here: (parameters?: Parameters) => string;
}

export function diffLinks({ before, after }: SideBySide, links: Links): DiffLinks {
  return {
    before: new RunLinks(before.runId, new Set(), links),
    after: new RunLinks(after.runId, new Set(), links),
    here: (parameters) => links.diff(before.runId, after.runId, parameters),
  };
}
