/** The wording of a remediation report. Slack and the terminal lay out the same words. */
import {
  worstFirst,
  type Cost,
  type Figure,
  type Finding,
  type Quotation,
  type Remedy,
  type Severity,
} from './finding.js';
import { FORMAT, formatBytes, formatCount, formatMs, listOf } from '../base/format.js';
import type { Bucket } from './stage-profile.js';
import { groupBy, sum } from '../base/statistics.js';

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
  readonly evidence: readonly Evidence[];
  /** Lines for a fixed-width font. */
  readonly histogram: readonly string[];
  readonly fix: string;
  readonly prediction: string | null;
  /** Ready to paste. */
  readonly snippets: readonly Snippet[];
  /** The same settings for other places, where there is room for them. */
  readonly otherForms: readonly Snippet[];
}

interface Snippet {
  readonly label: string;
  readonly text: string;
}

export interface Evidence {
  readonly label: string;
  readonly value: string;
  /** Taken from the job as it is, so it can hold data: a key's value, or an error's text. */
  readonly isQuoted: boolean;
}

/** The worst of a run's findings with one fingerprint, with the cost of them all. */
export interface Tally extends Finding {
  readonly queries: number;
}

const BAR_WIDTH = 20;

export function problemsOf(findings: readonly Finding[]): Problem[] {
  return [...groupBy(findings.toSorted(worstFirst), (finding) => finding.fingerprint).values()]
    .map((repeats) => ({ ...repeats[0], cost: totalCost(repeats), queries: repeats.length }))
    .sort(worstFirst)
    .map(problemOf);
}

export function problemOf(tally: Tally): Problem {
  const { fingerprint, severity, rule, cause, summary, cost, evidence, histogram, remedy } = tally;
  return {
    fingerprint,
    severity,
    rule,
    title: cause ? `${rule} (${cause})` : rule,
    summary,
    where: whereOf(tally),
    cost: cost && costText(cost),
    evidence: Object.values(evidence).map(evidenceOf),
    histogram: histogramLines(histogram),
    fix: remedy.text,
    prediction: remedy.prediction,
    snippets: snippetsOf(remedy),
    otherForms: otherFormsOf(remedy),
  };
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

function whereOf({ query, stage, place, queries }: Tally): string {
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

/** Only a number is known to give no data away. */
function evidenceOf(item: Figure | Quotation): Evidence {
  if (!isFigure(item)) return { label: item.label, value: item.value, isQuoted: true };
  const { label, value, unit, basis } = item;
  return { label, value: FORMAT[unit](value) + (basis === 'measured' ? '' : ` (${basis})`), isQuoted: false };
}

const isFigure = (item: Figure | Quotation): item is Figure => typeof item.value === 'number';

function histogramLines(buckets: readonly Bucket[]): string[] {
  const most = Math.max(...buckets.map((bucket) => bucket.tasks));
  return buckets.map(({ upToBytes, tasks }) => {
    const bar = '█'.repeat(Math.ceil((BAR_WIDTH * tasks) / most));
    return `≤ ${formatBytes(upToBytes).padStart(7)} ${bar} ${formatCount(tasks)}`;
  });
}

function snippetsOf({ forms, code }: Remedy): Snippet[] {
  return [
    ...(forms ? [{ label: 'Settings', text: forms.sql ?? forms.sparkSubmit }] : []),
    ...(code === null ? [] : [{ label: 'Code', text: code }]),
  ];
}

function otherFormsOf({ forms }: Remedy): Snippet[] {
  if (!forms) return [];
  return [
    ...(forms.sql === null ? [] : [{ label: 'Or flags', text: forms.sparkSubmit }]),
    { label: 'Or file', text: `# spark-defaults.conf\n${forms.sparkDefaults}` },
    { label: 'Or EMR', text: forms.emr },
  ];
}
