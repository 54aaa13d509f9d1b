import type { QueryFacts } from '../../model/facts.js';
import { AQE_ENABLED } from '../../spark/settings/conf.js';
import { isAdaptive, isStateful } from '../../spark/plan/nodes.js';
import { nodesOf } from '../../spark/plan/tree.js';
import { perQuery } from './per-query.js';

export const ranAdaptively = perQuery(({ plan }) => plan !== undefined && nodesOf(plan).some(isAdaptive));

/** Vendors switch AQE on without saying so in the settings, so the plan has to agree. */
export function aqeIsDisabled(query: QueryFacts): boolean {
  return !query.settings.get(AQE_ENABLED) && !ranAdaptively(query);
}

/** A batch of a streaming query that Spark ran without AQE, whatever the setting says. */
export const isMicroBatch = perQuery((query) => {
  if (!query.plan || ranAdaptively(query)) return false;
  return (
    nodesOf(query.plan).some((node) => isStateful(node) || node.name.startsWith('MicroBatch')) ||
    /\brunId = [\w-]+\s+batch = \d/.test(query.description ?? '')
  );
});
