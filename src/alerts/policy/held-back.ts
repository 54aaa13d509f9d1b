import type { HeldCount, HoldReason } from '../store/decisions.js';
import { plural } from '../../base/format.js';

const REASONS: Record<HoldReason, string> = {
  'below-severity': 'not severe enough',
  backfill: 'read as a backfill',
  silenced: 'silenced',
  repeat: 'already reported for an earlier run',
  'below-cost-floor': 'below the cost floor, kept for the weekly digest',
  flood: 'too many reports at once, folded into a digest',
};

export function heldBackText({ channel, reason, problems }: HeldCount): string {
  return `Held back from ${channel}: ${plural(problems, 'problem')} (${REASONS[reason]}).`;
}
