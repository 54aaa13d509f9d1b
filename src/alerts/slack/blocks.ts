/**
 * A report in Block Kit. Whatever comes from a job goes into plain_text or rich_text elements,
 * which Slack never parses, so a name cannot mention, link or format anything.
 */
import type { KnownBlock as Block, PlainTextElement, RichTextText } from '@slack/web-api';
import type { Severity } from '../../model/finding.js';
import { plural, shorten } from '../../model/format.js';
import type { Problem, Report } from '../../model/report.js';

const LIMITS = { header: 150, section: 3000, field: 2000, fields: 10, blocks: 50, fallback: 300 };
/** Slack does not document its limit on all blocks together. It has refused about 13,000 characters. */
const MESSAGE_BUDGET = 11_000;
/** Lets the worst problem fit the budget whatever its text holds. */
const PART_LENGTH = 1000;

const MARKS: Record<Severity, string> = { critical: '🔴', warning: '🟠', info: '🔵' };

export function slackMessage(report: Report): { text: string; blocks: Block[] } {
  const [worst] = report.problems;
  const headline = worst
    ? `${report.job}: ${plural(report.problems.length, 'problem')}`
    : `${report.job}: nothing to fix`;
  const blocks: Block[] = [{ type: 'header', text: plain(headline, LIMITS.header) }];
  if (!worst)
    blocks.push(section('Later events of this run showed that what was reported here is harmless.'));

  let shown = 0;
  for (const problem of report.problems) {
    const more = problemBlocks(problem);
    const fits =
      blocks.length + more.length < LIMITS.blocks - 2 &&
      JSON.stringify([blocks, more]).length <= MESSAGE_BUDGET;
    if (!fits && shown > 0) break;
    blocks.push(...more);
    shown++;
  }
  const rest = report.problems.slice(shown).map((problem) => `${MARKS[problem.severity]} ${problem.title}`);
  if (rest.length > 0) blocks.push(section(`And ${rest.length} more:\n${rest.join('\n')}`, 600));
  blocks.push(context(`${shorten(report.appId, 100)} · In full: shufflewatch history ${report.runId}`));

  // Slack does parse this one, which notifications show.
  const text = escape(
    shorten(worst ? `${shorten(report.job, 100)}: ${worst.summary}` : headline, LIMITS.fallback),
  );
  return { text, blocks };
}

function problemBlocks(problem: Problem): Block[] {
  const fields = problem.evidence
    .slice(0, LIMITS.fields)
    .map(({ label, value }) => plain(`${label}: ${value}`, LIMITS.field));
  const blocks: (Block | false)[] = [
    { type: 'divider' },
    paragraph(`${MARKS[problem.severity]} ${problem.severity}: ${problem.title}\n`, problem.summary),
    problem.where !== '' && context(problem.where),
    problem.cost !== null && paragraph('Cost: ', problem.cost),
    fields.length > 0 && { type: 'section', fields },
    problem.histogram.length > 0 && preformatted('Tasks by size', problem.histogram.join('\n')),
    paragraph('Fix: ', [problem.fix, problem.prediction].filter(Boolean).join(' ')),
    ...problem.snippets.map(({ label, text }) => preformatted(label, text)),
  ];
  return blocks.filter((block) => block !== false);
}

/** A control character or half a surrogate pair would take six characters of the budget, and show nothing. */
function fitted(text: string, limit: number): string {
  return shorten(text, limit).replace(/[^\P{Cc}\n]|\p{Cs}/gu, ' ');
}

function plain(text: string, limit: number): PlainTextElement {
  return { type: 'plain_text', text: fitted(text, limit), emoji: false };
}

const section = (text: string, limit = LIMITS.section): Block => ({
  type: 'section',
  text: plain(text, limit),
});
const context = (text: string): Block => ({ type: 'context', elements: [plain(text, PART_LENGTH / 2)] });
const literal = (text: string): RichTextText => ({ type: 'text', text: fitted(text, PART_LENGTH) });
const bold = (text: string): RichTextText => ({ ...literal(text), style: { bold: true } });

function paragraph(lead: string, text: string): Block {
  return {
    type: 'rich_text',
    elements: [{ type: 'rich_text_section', elements: [bold(lead), literal(text)] }],
  };
}

function preformatted(label: string, text: string): Block {
  return {
    type: 'rich_text',
    elements: [
      { type: 'rich_text_section', elements: [literal(label)] },
      { type: 'rich_text_preformatted', elements: [literal(text)] },
    ],
  };
}

function escape(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
