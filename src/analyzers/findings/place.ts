import type { QueryFacts, StageFacts } from '../../model/facts.js';
import type { Place } from '../../model/finding.js';
import { withoutRunMarks } from '../../model/job-identity.js';
import { declaredColumnsIn } from '../../spark/plan/columns.js';
import { isCacheScan, isSubquery, labelOf, sourceOf } from '../../spark/plan/nodes.js';
import { listAfter, withoutIds } from '../../spark/plan/text.js';
import { nodesOf, type PlanNode } from '../../spark/plan/tree.js';

const CALL_SITE = /^[\w$<>]+ at [^\s:]+:\d+$/;
/** Stages that AQE, PySpark or our own driver start are named after plumbing, not after the user's code. */
const PLUMBING =
  /^\$anonfun|(MethodAccessorImpl|DirectMethodHandleAccessor|CompletableFuture|FutureTask|ThreadPoolExecutor)\.java|<unknown>|shufflewatch_driver/;

export function placeOf(
  query: QueryFacts,
  stage: StageFacts | undefined,
  node: PlanNode | undefined,
  keys: readonly string[] = [],
): Place {
  const callSite = [query.description, stage?.name].find(
    (text) => text && CALL_SITE.test(text) && !PLUMBING.test(text),
  );
  return {
    node: node ? labelOf(node) : null,
    keys: node ? keyNames(node, keys) : [],
    tables: node ? tablesUnder(node) : [],
    callSite: callSite ?? null,
  };
}

export function tablesUnder(node: PlanNode): string[] {
  const sources = nodesOf(node, (below) => !isSubquery(below) && !(isCacheScan(below) && sourceOf(below)));
  return [...new Set(sources.flatMap((source) => sourceOf(source) ?? []))];
}

/** The one table that the rows come from, whatever is done to them on the way. */
export function soleTable(node: PlanNode | undefined): string | undefined {
  const [table, another] = node ? tablesUnder(node) : [];
  const isName = table !== undefined && /^[\w.]+$/.test(table) && withoutRunMarks(table) !== '';
  return isName && another === undefined ? table : undefined;
}

/** The columns behind key expressions. Literals stay out, and Spark's own aliases give way to the user's names. */
export function keyNames(node: PlanNode, keys: readonly string[]): string[] {
  const columnsIn = (expression: string): string[] => declaredColumnsIn(node, expression);
  const names = keys.flatMap(columnsIn).flatMap((column) => {
    if (!/^_(groupingexpression|w\d)/.test(column)) return [column];
    const definition = nodesOf(node)
      .flatMap((below) => (below.name === 'Project' ? listAfter(below.text, '[') : []))
      .find((item) => item.endsWith(` AS ${column}`));
    return definition ? columnsIn(definition).filter((name) => name !== column) : [column];
  });
  return [...new Set(names.map(withoutIds))];
}
