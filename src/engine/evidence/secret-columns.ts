/**
 * Traces secret columns through a query. A shuffle's key can hold a secret under any name: as an alias, as the other
 * side of a join, or as a part that a function extracted.
 */
import { isSecretColumn } from '../../spark/secrets/names.js';
import { display } from '../expressions/display.js';
import { argumentsOf, type Expression, references } from '../expressions/expression.js';
import { nodesOf, type PhysicalPlan } from '../physical/plan.js';

/** The second expression takes its values from the first. */
type Flow = readonly [Expression, Expression];

export class SecretColumns {
  private readonly ids = new Set<number>();

  /** Adds a plan's secret columns to those that are known. */
  trace(plan: PhysicalPlan): void {
    const flows = nodesOf(plan).flatMap(flowsAt);
    const readers = new Map<number, Flow[]>();
    for (const flow of flows) {
      for (const { id } of references(flow[0])) {
        if (readers.has(id)) readers.get(id)!.push(flow);
        else readers.set(id, [flow]);
      }
    }
    // A set's iterator also visits what is added meanwhile.
    const secret = new Set(flows.filter(([from]) => this.reveals(from)));
    for (const [, to] of secret) {
      for (const { id } of references(to)) {
        this.ids.add(id);
        for (const flow of readers.get(id) ?? []) if (this.reveals(flow[0])) secret.add(flow);
        readers.delete(id);
      }
    }
  }

  /** Whether the expression's value can reveal a secret. A comparison with a secret, or a count of secrets, cannot. */
  reveals(value: Expression): boolean {
    if (value.kind === 'attribute') return this.ids.has(value.id) || isSecretColumn(value.name);
    if (value.type.kind === 'boolean') return false;
    if ('name' in value && /^count|length$/.test(value.name)) return false;
    const isMember = value.kind === 'call' && (value.name === 'field' || value.name === '[]');
    if (isMember && isSecretColumn(display(value, 'name'))) return true;
    return argumentsOf(value).some((argument) => this.reveals(argument));
  }
}

function flowsAt(node: PhysicalPlan): Flow[] {
  switch (node.kind) {
    case 'project':
    case 'finalAggregate':
      return node.columns.flatMap(({ value, attribute }) => copy(value, attribute));
    case 'window':
      return node.columns.flatMap(({ call, attribute }) => call.args.map((arg): Flow => [arg, attribute]));
    case 'explode':
      return [[node.array, node.output.at(-1)!]];
    case 'expand':
      return node.projections.flatMap((row) => row.flatMap((value, i) => copy(value, node.output[i]!)));
    case 'union':
      return node.children.flatMap(({ output }) =>
        output.flatMap((value, i) => copy(value, node.output[i]!)),
      );
    case 'join':
      return node.keys.left.flatMap((left, i) => bothWays(left, node.keys.right[i]!));
    default:
      return [];
  }
}

/** A column that is only renamed is as secret as its new name. */
function copy(from: Expression, to: Expression): Flow[] {
  return from.kind === 'attribute' ? bothWays(from, to) : [[from, to]];
}

const bothWays = (a: Expression, b: Expression): Flow[] => [
  [a, b],
  [b, a],
];
