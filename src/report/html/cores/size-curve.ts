/** What `simulate` predicts: the run's duration and cost on other numbers of cores. */
import { formatCount, formatMs, formatShare, plural } from '../../../base/format.js';
import { NEARLY_FASTEST } from '../../../model/account/simulation.js';
import type { RunOutcome } from '../../../model/facts/status.js';
import { amountOf, formatMoney, type Rate } from '../../../model/money.js';
import type { Simulation, SizedRun } from '../../../views/schemas/simulation.js';
import { changeText } from '../../terminal/simulation.js';
import { html, type Content, type Html } from '../html.js';
import { table, type Column } from '../table.js';
import { roleOf, sizePlot, type Measure, type Sizes } from './size-plot.js';

/** Where a larger size saves less than this share of the time, the sentence must not read as advice to grow. */
const SMALL_GAIN = 0.15;

export function sizeCurve(simulation: Simulation | null, price: Rate | null, outcome: RunOutcome): Content {
  return html`<section id="sizes" class="sizes">
    <h2>On more or fewer cores</h2>
    ${simulation?.enough ? curve(simulation, simulation.enough, price, outcome) : excuse(simulation)}
  </section>`;
}

function excuse(simulation: Simulation | null): Html {
  if (simulation)
    return html`<p class="caption">The replay cannot model this run. ${simulation.cannotModel}</p>`;
  return html`<p class="caption">
    A run of this size is replayed once it has ended and been judged.
    <code>shufflewatch simulate</code> replays it now.
  </p>`;
}

const moneyText = ({ heldCoreMs }: SizedRun, price: Rate): string =>
  formatMoney({ amount: amountOf(heldCoreMs, price), currency: price.currency });

type Figure = 'wallMs' | 'heldCoreMs';

function changeOf(run: SizedRun, today: SizedRun, figure: Figure): string {
  const text = changeText(run[figure], today[figure]);
  return text === 'none' ? 'no change' : text;
}

function curve(simulation: Simulation, enough: SizedRun, price: Rate | null, outcome: RunOutcome): Html {
  const { runs, measured, replayed, notes } = simulation;
  const sizes = { runs, today: measured.cores, enough: enough.cores };
  const duration: Measure = {
    title: 'Duration',
    valueOf: (run) => run.wallMs,
    textsOf: (run) => [formatMs(run.wallMs)],
  };
  // Money is core time times a price, so one curve shows both.
  const held: Measure = {
    title: price ? 'Held core time and cost' : 'Held core time',
    valueOf: (run) => run.heldCoreMs,
    textsOf: (run) => [formatMs(run.heldCoreMs), ...(price ? [moneyText(run, price)] : [])],
  };
  return html`<p>${meaningOf(simulation, enough, price)}</p>
    <div class="size-plots">${sizePlot(sizes, duration)}${sizePlot(sizes, held)}</div>
    <p class="caption">
      Each figure is a replay of the run's tasks. At today's size the replay takes
      ${formatMs(replayed.wallMs)}, and the run took ${formatMs(measured.wallMs)}.
      ${outcome !== 'succeeded' && 'Work that the run did not get to is left out.'}
    </p>
    <details>
      <summary>The figures, and what they assume</summary>
      ${table(runs, columnsOf(sizes, replayed, price), { label: 'The run on other numbers of cores' })}
      <p class="caption">
        A size is enough if more cores save no more than about ${formatShare(NEARLY_FASTEST)} of the time.
        Tasks are taken not to slow each other. ${notes.join(' ')}
      </p>
    </details>`;
}

/** Compares the size that is enough with today's. Where they are the same, it tells what the next smaller would do. */
function meaningOf({ runs, replayed }: Simulation, enough: SizedRun, price: Rate | null): Html {
  const effectOf = (run: SizedRun): string => {
    const change = (figure: Figure): string => changeOf(run, replayed, figure);
    const cost = price ? `cost ${moneyText(run, price)}` : `hold ${formatMs(run.heldCoreMs)} of core time`;
    return `the run would take ${formatMs(run.wallMs)} (${change('wallMs')}) and ${cost} (${change('heldCoreMs')})`;
  };
  if (enough.cores < replayed.cores)
    return html`<b>${plural(enough.cores, 'core')} would be enough,</b> in place of today's
      ${formatCount(replayed.cores)}: ${effectOf(enough)}.`;
  if (enough.cores > replayed.cores && enough.wallMs > (1 - SMALL_GAIN) * replayed.wallMs)
    return html`<b>More cores than today's ${formatCount(replayed.cores)} would save little:</b> on
      ${formatCount(enough.cores)} ${effectOf(enough)}.`;
  if (enough.cores > replayed.cores)
    return html`<b
        >More cores would be faster than today's ${formatCount(replayed.cores)}, up to
        ${formatCount(enough.cores)}:</b
      >
      there ${effectOf(enough)}.`;
  const smaller = runs.findLast(({ cores }) => cores < replayed.cores);
  return html`<b>Today's size of ${plural(replayed.cores, 'core')} is enough:</b> more would save next to no
    time${smaller && `, and on ${formatCount(smaller.cores)} ${effectOf(smaller)}`}.`;
}

function columnsOf(sizes: Sizes, replayed: SizedRun, price: Rate | null): Column<SizedRun>[] {
  const timeIn = (title: string, figure: Figure): Column<SizedRun> => ({
    title,
    kind: 'number',
    cell: (run) =>
      html`${formatMs(run[figure])}${run.cores !== replayed.cores && html` <span class="muted">(${changeOf(run, replayed, figure)})</span>`}`,
  });
  const cost = (rate: Rate): Column<SizedRun> => ({
    title: 'Cost',
    kind: 'number',
    cell: (run) => moneyText(run, rate),
  });
  return [
    { title: 'Size', cell: (run) => html`${plural(run.cores, 'core')} <b>${roleOf(run.cores, sizes)}</b>` },
    timeIn('Duration', 'wallMs'),
    timeIn('Held core time', 'heldCoreMs'),
    ...(price ? [cost(price)] : []),
  ];
}
