/** The top of a run's page: where its core time and money went, and the few changes that save most. */
import { formatMs, plural, shorten } from '../../../base/format.js';
import { openingOf, savingText, shareText } from '../../../model/account/opening.js';
import { isFailure } from '../../../model/findings/cost.js';
import { formatMoney, moneyOf } from '../../../model/money.js';
import type { ProblemKind, RunPage } from '../../../views/schemas/pages/run-page.js';
import { html, type Content, type Html } from '../html.js';
import { ledgerBar } from '../ledger-bar.js';
import { operatorName, operatorTime } from '../lists/operators.js';
import { stageName } from '../lists/stages.js';
import { headline, linked } from '../parts.js';
import type { RunLinks } from '../run-links.js';
import { ledgerLines } from './ledger-lines.js';

const MAX_CHANGES = 3;
const MAX_TEXT_LENGTH = 1000;

/** The sentences that every report of the run opens with, by their labels. */
export const openingLines = (run: RunPage): Map<string, string> =>
  new Map(
    openingOf(run, run.findings.shown, run).map(({ label, text }) => [label, shorten(text, MAX_TEXT_LENGTH)]),
  );

export function verdictCard(run: RunPage, links: RunLinks): Html {
  const { ledger } = run;
  const opening = openingLines(run);
  const facts: [string, Content][] = [
    ...['Cost', 'In a month', 'Unexplained'].map((label): [string, Content] => [label, opening.get(label)]),
    ['Costliest stage', costliestStage(run, links)],
    ['Costliest operator', costliestOperator(run, links)],
  ];
  const shown = facts.filter(([, text]) => text);
  return html`<section id="verdict" class="card verdict" aria-label="Verdict">
    ${
      ledger && ledger.heldCoreMs > 0
        ? html`<h2>
              ${held(run, ledger.heldCoreMs)}${ledger.estimated && html` <span class="muted">(estimated)</span>`}
            </h2>
            ${ledgerBar(ledger.core, ledger.heldCoreMs)}`
        : html`<h2>${ledger ? 'The run held no cores' : 'The run has no ledger'}</h2>
            ${!ledger && html`<p class="caption">It has not been judged yet, or an earlier release stored it. <code>analyze</code> on its log draws one up.</p>`}`
    }
    <div class="halves">
      <div>${changes(run, links)}</div>
      <div>${ledgerLines(run, links)}</div>
    </div>
    ${
      shown.length > 0 &&
      html`<dl class="facts">
        ${shown.map(
          ([label, text]) =>
            html`<dt>${label}</dt>
              <dd>${text}</dd>`,
        )}
      </dl>`
    }
  </section>`;
}

function held({ price, ledger }: RunPage, heldCoreMs: number): string {
  const money = moneyOf(heldCoreMs, price);
  const work = shareText(ledger?.core.work ?? 0, heldCoreMs);
  return `It held ${formatMs(heldCoreMs)} of core time${money ? ` for ${formatMoney(money)}` : ''}, and ${work} of that was work`;
}

function changes(run: RunPage, links: RunLinks): Html {
  const { problemKinds, findings, ledger, price } = run;
  const worthIt = problemKinds.filter(
    (kind) =>
      kind.problems.shown.some((problem) => problem.fatal ?? isFailure(problem)) || savingText(kind, ledger),
  );
  const shown = worthIt.slice(0, MAX_CHANGES);
  const together =
    problemKinds.filter((kind) => kind.wastedCoreMs + kind.wastedWallMs > 0).length > 1 &&
    savingText(run, ledger, price);
  const nothing =
    findings.count > 0 ? 'No fix would save more than 1% of this run.' : 'No rule found anything to fix.';
  return html`<h3>Fix first</h3>
    ${
      shown.length > 0
        ? html`<ol class="changes">
            ${shown.map((kind) => change(kind, run, links))}
          </ol>`
        : html`<p>${nothing}</p>`
    }
    ${together && html`<p class="caption">All fixes together save ${together}.</p>`}`;
}

function change(kind: ProblemKind, { ledger, price }: RunPage, links: RunLinks): Content {
  const {
    count,
    shown: [largest],
  } = kind.problems;
  if (!largest) return null;
  const saving = savingText(kind, ledger, price);
  return html`<li>
    ${linked(links.finding(largest.fingerprint), headline(kind))}
    ${count > 1 && html`<span class="muted">in ${plural(count, 'place')}</span>`}
    ${saving && html`<b>Saves ${kind.upperBound ? 'up to' : 'about'} ${saving}.</b>`}
    <p>${shorten(largest.summary, MAX_TEXT_LENGTH)}</p>
    <p>
      ${linked(links.finding(largest.fingerprint), 'Fix:')} ${shorten(largest.remedy.text, MAX_TEXT_LENGTH)}
    </p>
  </li>`;
}

function costliestStage(
  {
    costliestStages: {
      shown: [stage],
    },
    ledger,
  }: RunPage,
  links: RunLinks,
): Content {
  const coreMs = stage?.holding?.heldCoreMs;
  if (!stage || !coreMs || !ledger) return null;
  const about = stage.label ?? stage.callSite;
  return html`${stageName(stage.id, links)} held ${formatMs(coreMs)}
  (${shareText(coreMs, ledger.heldCoreMs)})${about ? `: ${about}` : ''}.`;
}

function costliestOperator({ costliestOperators: [operator] }: RunPage, links: RunLinks): Content {
  return (
    operator &&
    html`${operatorName(operator, links)} in query ${operator.query} took ${operatorTime(operator)} of task
    time.`
  );
}
