/** Operators know columns only by position. Labels give the columns their names in a task's evidence. */
import { display } from '../expressions/display.js';
import { references } from '../expressions/expression.js';
import { type PhysicalPlan, stagesIn, writerOf } from '../physical/plan.js';
import type { SecretColumns } from './secret-columns.js';

export interface KeyLabel {
  readonly name: string;
  /** Its values are not to be reported. */
  readonly isSecret: boolean;
}

export interface RowLabels {
  readonly columns: readonly string[];
  /** The keys of a hash shuffle, as they were written. */
  readonly keys: readonly KeyLabel[];
  /** The columns that those keys are made from. */
  readonly keyColumns: readonly (KeyLabel & { readonly position: number })[];
}

export interface Labels {
  readonly output: RowLabels;
  /** By the id of the exchange that the tasks read. */
  readonly shuffles: ReadonlyMap<number, RowLabels>;
}

export function labelsOf(plan: PhysicalPlan, secrets: SecretColumns): Labels {
  const shuffles = stagesIn(plan).map(
    (stage) => [writerOf(stage).id, rowLabels(stage.exchange, secrets)] as const,
  );
  return { output: rowLabels(plan, secrets), shuffles: new Map(shuffles) };
}

function rowLabels(plan: PhysicalPlan, secrets: SecretColumns): RowLabels {
  const keys = plan.kind === 'shuffle' && plan.partitioning.kind === 'hash' ? plan.partitioning.keys : [];
  const used = new Set(keys.flatMap(references).map(({ id }) => id));
  return {
    columns: plan.output.map(({ name }) => name),
    keys: keys.map((key) => ({ name: display(key, 'name'), isSecret: secrets.reveals(key) })),
    keyColumns: plan.output.flatMap((column, position) =>
      used.has(column.id) ? { name: column.name, isSecret: secrets.reveals(column), position } : [],
    ),
  };
}
