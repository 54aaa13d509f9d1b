/** A physical plan as SQL events carry it, in `sparkPlanInfo`. */
export interface PlanInfo {
  readonly nodeName: string;
  readonly simpleString: string;
  readonly children: readonly PlanInfo[];
  readonly metadata?: Readonly<Record<string, string>>;
  readonly metrics: readonly MetricInfo[];
}

export interface MetricInfo {
  readonly name: string;
  readonly accumulatorId: number;
  readonly metricType: string;
}

/** Real plans reach a few hundred levels. The limit lets everything past the edge recurse safely. */
export const MAX_PLAN_DEPTH = 1000;

type Unchecked<T> = { readonly [K in keyof T]?: unknown } | null;

/** Says what is wrong with a plan, if anything. It does not recurse, as the depth is not yet known. */
export function planFault(root: unknown): string | undefined {
  let level = [root];
  for (let depth = 1; level.length > 0; depth++) {
    if (depth > MAX_PLAN_DEPTH) return `the plan is more than ${MAX_PLAN_DEPTH} levels deep`;
    if (!level.every(isNode)) return 'a plan node lacks its name, children or metrics';
    level = level.flatMap((node) => node.children);
  }
  return undefined;
}

function isNode(value: unknown): value is { children: unknown[] } {
  const node = value as Unchecked<PlanInfo> | undefined;
  return (
    typeof node?.nodeName === 'string' &&
    typeof node.simpleString === 'string' &&
    Array.isArray(node.children) &&
    Array.isArray(node.metrics) &&
    node.metrics.every(
      (metric: Unchecked<MetricInfo>) =>
        typeof metric?.name === 'string' && typeof metric.accumulatorId === 'number',
    ) &&
    Object.values(node.metadata ?? {}).every((text) => typeof text === 'string')
  );
}
