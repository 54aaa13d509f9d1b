/** The wording of a remediation report. Slack and the terminal lay out the same words. */
import { worstFirst, type Cost, type Figure, type Finding, type Remedy, type Severity } from './finding.js';
import { FORMAT, formatBytes, formatCount, formatMs, listOf } from './format.js';
import type { Bucket } from './stage-profile.js';
import { groupBy, sum } from './statistics.js';

export interface Report {
  readonly runId: string;
  readonly appId: string;
  readonly job: string;
  /** Worst first. Empty once every finding that was reported has been withdrawn. */
  readonly problems: readonly Problem[];
}

/** One root cause, however many of the run's queries it struck. All text is plain. */
export interface Problem {
  readonly fingerprint: string;
  readonly severity: Severity;
  readonly rule: string;
  readonly title: string;
  readonly summary: string;
  readonly where: string;
  readonly cost: string | null;
  readonly evidence: readonly { readonly label: string; readonly value: string }[];
  /** Lines for a fixed-width font. */
  readonly histogram: readonly string[];
  readonly fix: string;
  readonly prediction: string | null;
  /** Ready to paste. */
  readonly snippets: readonly { readonly label: string; readonly text: string }[];
}

const BAR_WIDTH = 20;

export function problemsOf(findings: readonly Finding[]): Problem[] {
  return [...groupBy(findings.toSorted(worstFirst), (finding) => finding.fingerprint).values()]
    .map((repeats) => ({ worst: { ...repeats[0], cost: totalCost(repeats) }, queries: repeats.length }))
    .sort((a, b) => worstFirst(a.worst, b.worst))
    .map(({ worst, queries }) => ({
      fingerprint: worst.fingerprint,
      severity: worst.severity,
      rule: worst.rule,
      title: worst.cause ? `${worst.rule} (${worst.cause})` : worst.rule,
      summary: worst.summary,
      where: whereOf(worst, queries),
      cost: worst.cost && costText(worst.cost),
      evidence: Object.values(worst.evidence).map(figureText),
      histogram: histogramLines(worst.histogram),
      fix: worst.remedy.text,
      prediction: worst.remedy.prediction,
      snippets: snippetsOf(worst.remedy),
    }));
}

function totalCost(findings: readonly Finding[]): Cost | null {
  const costs = findings.flatMap((finding) => finding.cost ?? []);
  if (costs.length === 0) return null;
  return {
    wallMs: sum(costs.map((cost) => cost.wallMs)),
    coreMs: sum(costs.map((cost) => cost.coreMs)),
    upperBound: costs.some((cost) => cost.upperBound),
  };
}

function whereOf({ query, stage, place }: Finding, queries: number): string {
  const parts = [
    query !== null && `query ${query}${queries > 1 ? ` and ${formatCount(queries - 1)} more` : ''}`,
    stage !== null && `stage ${stage}`,
    place.node && (place.keys.length > 0 ? `${place.node} on ${place.keys.join(', ')}` : place.node),
    place.tables.length > 0 && `from ${listOf(place.tables)}`,
    place.callSite,
  ];
  return parts.filter(Boolean).join(' · ');
}

function costText({ wallMs, coreMs, upperBound }: Cost): string {
  const time = `${formatMs(wallMs)} of wall-clock time and ${formatMs(coreMs)} of core time`;
  return upperBound ? `up to ${time} (an upper bound)` : `about ${time} (estimated)`;
}

function figureText({ label, value, unit, basis }: Figure): { label: string; value: string } {
  return { label, value: FORMAT[unit](value) + (basis === 'measured' ? '' : ` (${basis})`) };
}

function histogramLines(buckets: readonly Bucket[]): string[] {
  const most = Math.max(...buckets.map((bucket) => bucket.tasks));
  return buckets.map(({ upToBytes, tasks }) => {
    const bar = '█'.repeat(Math.ceil((BAR_WIDTH * tasks) / most));
    return `≤ ${formatBytes(upToBytes).padStart(7)} ${bar} ${formatCount(tasks)}`;
  });
}

function snippetsOf({ settings, code }: Remedy): Problem['snippets'] {
  const lines = Object.entries(settings).map(([key, value]) => `SET ${key}=${value};`);
  return [
    ...(lines.length > 0 ? [{ label: 'Settings', text: lines.join('\n') }] : []),
    ...(code === null ? [] : [{ label: 'Rewrite', text: code }]),
  ];
}
