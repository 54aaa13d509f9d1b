/**
 * Upgrades the runs that were judged without the replay, each of whose findings has the cost that its fix would save
 * alone. Those costs overlap, so the run's waste is less than their sum. It is shared out as the replay would:
 * if a stage of 100 s spends 60 s in a UDF and a better scan would halve it, the UDF keeps 60 s and the scan gets
 * half of the other 40 s.
 *
 * The findings stay as they were stored. This file may use only the tables that exist at its migration.
 */
import type { Database } from 'better-sqlite3';
import { groupBy, sum } from '../../base/statistics.js';
import type { Cost, Finding } from '../../model/findings/finding.js';

type Measure = 'coreMs' | 'wallMs';

/** How long something took. Null where the log does not tell. */
type Taken = Readonly<Record<Measure, number | null>>;

interface Costed {
  readonly scope: number;
  readonly finding: Finding & { readonly cost: Cost };
}

interface RunTimes {
  readonly run: Taken;
  readonly scopes: ReadonlyMap<number, Taken>;
  readonly stages: ReadonlyMap<number | null, Taken>;
}

export function shareOutWaste(database: Database): void {
  const runs = database
    .prepare<[], number>(
      'SELECT run FROM sw_problems WHERE run NOT IN (SELECT run FROM sw_ledgers) GROUP BY run HAVING sum(costed) > 1',
    )
    .pluck();
  const findingsOf = database.prepare<[number], { scope: number; json: string }>(
    "SELECT scope, finding AS json FROM sw_findings WHERE run = ? AND status = 'open' AND finding ->> 'cost' NOT NULL",
  );
  const timesOf = timesReader(database);
  const store = database.prepare(
    'UPDATE sw_rule_waste SET core_ms = ?, wall_ms = ? WHERE run = ? AND rule = ?',
  );
  for (const run of runs.all()) {
    const costed = findingsOf
      .all(run)
      .map(({ scope, json }) => ({ scope, finding: JSON.parse(json) as Costed['finding'] }));
    const times = timesOf(run);
    const [core, wall] = [sharesOf(costed, times, 'coreMs'), sharesOf(costed, times, 'wallMs')];
    for (const [rule, own] of groupBy(costed, ({ finding }) => finding.rule))
      store.run(...[core, wall].map((shares) => sum(own.map((each) => shares.get(each) ?? 0))), run, rule);
  }
  database.exec(`
    REPLACE INTO sw_waste (run, wall_ms, core_ms)
    SELECT run, total(wall_ms), total(core_ms) FROM sw_rule_waste WHERE run NOT IN (SELECT run FROM sw_ledgers) GROUP BY run`);
}

/** The largest cost comes first and stays whole. A regression comes last, as it gets only what no cause explains. */
function sharesOf(costed: readonly Costed[], times: RunTimes, measure: Measure): Map<Costed, number> {
  const aloneOf = ({ finding }: Costed): number => finding.cost[measure];
  const isRegression = ({ finding }: Costed): number => Number(finding.rule === 'regression');
  const inOrder = costed.toSorted((a, b) => isRegression(a) - isRegression(b) || aloneOf(b) - aloneOf(a));
  const leftOf = (whole: Taken | undefined, claimed: number): number =>
    claimed > 0 ? (whole?.[measure] ?? Infinity) - claimed : Infinity;

  const shares = new Map<Costed, number>();
  let ofRun = 0;
  for (const [scope, own] of groupBy(inOrder, (each) => each.scope)) {
    const ofStages = new Map<number | null, number>();
    for (const each of own) {
      const { stage } = each.finding;
      const [ofStage, ofScope] = [ofStages.get(stage) ?? 0, sum([...ofStages.values()])];
      // Of a stage whose time is unknown, the largest finding may have claimed all.
      const stageMs = times.stages.get(stage)?.[measure] ?? ofStage;
      const wanted = isRegression(each)
        ? aloneOf(each) - ofScope
        : aloneOf(each) * (ofStage > 0 ? 1 - ofStage / stageMs : 1);
      // Stages and queries can run side by side. Time outside a stage is no task's, so the tasks' time does not limit it.
      const inScope = stage === null && measure === 'coreMs' ? undefined : times.scopes.get(scope);
      const ms = Math.max(
        0,
        Math.floor(Math.min(wanted, leftOf(inScope, ofScope), leftOf(times.run, ofRun))),
      );
      shares.set(each, ms);
      ofStages.set(stage, ofStage + ms);
      ofRun += ms;
    }
  }
  return shares;
}

function timesReader(database: Database): (run: number) => RunTimes {
  const reader = (sql: string): ((run: number) => Map<number, Taken>) => {
    const statement = database.prepare<[number], Taken & { id: number }>(sql);
    return (run) => new Map(statement.all(run).map((row) => [row.id, row]));
  };
  const ofRuns = reader(
    'SELECT run AS id, NULL AS coreMs, ended_at - started_at AS wallMs FROM sw_runs WHERE run = ?',
  );
  const ofStages =
    reader(`SELECT stage_id AS id, sum(profile ->> 'coreMs') AS coreMs, sum(ended_at - started_at) AS wallMs
    FROM sw_stages WHERE run = ? GROUP BY 1`);
  const ofScopes = reader(`SELECT scope AS id, sum(profile ->> 'coreMs') AS coreMs,
      (SELECT ended_at - started_at FROM sw_queries WHERE run = s.run AND query_id = s.scope) AS wallMs
    FROM sw_stages s WHERE run = ? GROUP BY 1`);
  return (run) => ({
    run: ofRuns(run).get(run) ?? { coreMs: null, wallMs: null },
    scopes: ofScopes(run),
    stages: ofStages(run),
  });
}
