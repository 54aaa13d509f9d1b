/** Evaluates expressions over batches, with one compiled loop for each. */
import { type Batch, type Column, valueAt } from '../../columns/column.js';
import { take } from '../../columns/gather.js';
import { batchOfParts, columnAt, partsOf, Picked } from '../../columns/picked.js';
import type { Value } from '../../data-type.js';
import { timeZone } from '../../values/datetime/session-zone.js';
import { type Expression, identityOf } from '../expression.js';
import { isDeterministic } from '../functions/catalog.js';
import { callUserFunctions, hasUserCall } from '../user-function.js';
import { compileKernel, type Kernel } from './kernel-writer.js';

const MAX_CACHED_KERNELS = 1000;

/** Each task has its own copy of an expression. Copies share a kernel, unless it counts rows as `rand` does. */
const sharedKernels = new Map<string, Kernel>();
const ownKernels = new WeakMap<Expression, { zone: string; kernel: Kernel }>();

/** Evaluates a bound expression for every row of a batch. */
export function evaluate(expression: Expression, batch: Batch): Column {
  if (expression.kind === 'input') return columnAt(batch, expression.index);
  if (expression.kind === 'call' && expression.name === 'field') {
    const [struct, index] = expression.args;
    return evaluate(struct!, batch).members![evaluateConstant(index!) as number]!;
  }
  if (ownKernels.has(expression) || !hasUserCall(expression)) return kernelFor(expression)(batch);
  return evaluate(...callUserFunctions(expression, batch, evaluate));
}

export function evaluateAll(expressions: readonly Expression[], batch: Batch): Batch {
  return { length: batch.length, columns: expressions.map((expression) => evaluate(expression, batch)) };
}

/** As `evaluateAll`, but a column that is only passed on is not read. */
export function project(expressions: readonly Expression[], batch: Batch): Batch {
  const parts = expressions.map((node) =>
    node.kind === 'input' ? partsOf(batch)[node.index]! : evaluate(node, batch),
  );
  return batchOfParts(batch.length, parts);
}

export function evaluateConstant(expression: Expression): Value {
  if (expression.kind === 'literal') return expression.value;
  return valueAt(evaluate(expression, { length: 1, columns: [] }), 0);
}

function kernelFor(expression: Expression): Kernel {
  const zone = timeZone();
  const own = ownKernels.get(expression);
  if (own?.zone === zone) return own.kernel;
  const kernel = isDeterministic(expression)
    ? sharedKernel(expression, zone)
    : compileKernel(expression, true);
  ownKernels.set(expression, { zone, kernel });
  return kernel;
}

function sharedKernel(expression: Expression, zone: string): Kernel {
  const key = `${zone} ${identityOf(expression)}`;
  if (sharedKernels.size >= MAX_CACHED_KERNELS) sharedKernels.clear();
  if (!sharedKernels.has(key)) sharedKernels.set(key, specialised(expression));
  return sharedKernels.get(key)!;
}

/** Batches without NULLs get a loop without checks for them. */
function specialised(expression: Expression): Kernel {
  const inputs = inputsOf(expression);
  let checked: Kernel | undefined;
  let unchecked: Kernel | undefined;
  const kernel: Kernel = (batch) =>
    inputs.some((index) => columnAt(batch, index).validity)
      ? (checked ??= compileKernel(expression, true))(batch)
      : (unchecked ??= compileKernel(expression, false))(batch);
  return inputs.length === 1 && isStringTest(expression) ? perDistinctValue(kernel, inputs[0]!) : kernel;
}

/** None of these fails on any value, so they may see values that no row of the batch has. */
const STRING_TESTS = ['=', 'in', 'startswith', 'endswith', 'contains', 'like', 'not', 'and', 'or'];

function isStringTest(node: Expression): boolean {
  if (node.kind !== 'call') return node.type.kind === 'string';
  const hasFixedPattern = node.name !== 'like' || node.args.slice(1).every(({ kind }) => kind === 'literal');
  return STRING_TESTS.includes(node.name) && hasFixedPattern && node.args.every(isStringTest);
}

/** If the input selects rows from a shorter column, such as a dictionary, the kernel runs on the shorter column. */
function perDistinctValue(kernel: Kernel, input: number): Kernel {
  return (batch) => {
    const part = partsOf(batch)[input]!;
    if (!(part instanceof Picked) || part.mayBeNull || part.origin.length >= batch.length)
      return kernel(batch);
    const { origin } = part;
    return take(kernel(batchOfParts(origin.length, partsOf(batch).with(input, origin))), part.rowsOfOrigin());
  };
}

export function inputsOf(node: Expression): number[] {
  if (node.kind === 'input') return [node.index];
  return 'args' in node ? [...new Set(node.args.flatMap(inputsOf))] : [];
}
