/**
 * Compiles an expression into one loop over a batch's typed arrays.
 *
 * The generated source holds only fixed fragments and numbered names. Literals and function
 * implementations reach it as values, so no text of the user's is ever parsed as JavaScript.
 */
import { ColumnBuilder } from '../columns/builder.js';
import { type Batch, type Column, isValid, valueAt } from '../columns/column.js';
import type { Value } from '../data-type.js';
import { type Call, type Expression, identityOf } from './expression.js';
import { FUNCTIONS, propagatesNull } from './functions/catalog.js';

type Kernel = (columns: readonly Column[], length: number, output: ColumnBuilder) => void;

/** A JavaScript expression for the value in row `i`. */
interface Code {
  readonly text: string;
  readonly nullable: boolean;
}

const MAX_CACHED_KERNELS = 1000;
const kernels = new Map<string, Kernel>();

/** Evaluates a bound expression for every row of a batch. */
export function evaluate(expression: Expression, batch: Batch): Column {
  if (expression.kind === 'input') return batch.columns[expression.index]!;
  const output = new ColumnBuilder(expression.type, batch.length);
  kernelFor(expression, batch)(batch.columns, batch.length, output);
  return output.finish();
}

export function evaluateAll(expressions: readonly Expression[], batch: Batch): Batch {
  return { length: batch.length, columns: expressions.map((expression) => evaluate(expression, batch)) };
}

export function evaluateConstant(expression: Expression): Value {
  if (expression.kind === 'literal') return expression.value;
  return valueAt(evaluate(expression, { length: 1, columns: [] }), 0);
}

/** A kernel is specialised to which columns hold NULLs, so that the others cost no checks. */
function kernelFor(expression: Expression, { columns }: Batch): Kernel {
  const hasNulls = columns.map(({ validity }) => validity !== undefined);
  const key = `${identityOf(expression)} ${hasNulls.map(Number).join('')}`;
  if (kernels.size >= MAX_CACHED_KERNELS) kernels.clear();
  const kernel = kernels.get(key) ?? new KernelWriter(hasNulls).compile(expression);
  kernels.set(key, kernel);
  return kernel;
}

class KernelWriter {
  private readonly constants: unknown[] = [];
  private readonly inputs = new Set<number>();
  private readonly variables: string[] = [];

  constructor(private readonly hasNulls: readonly boolean[]) {}

  compile(expression: Expression): Kernel {
    const { text } = this.write(expression);
    const source = `
      const [${this.constants.map((_, n) => `k${n}`).join()}] = constants;
      return (columns, length, output) => {
        ${[...this.inputs].map((n) => `const c${n} = columns[${n}], v${n} = c${n}.values;`).join('')}
        for (let i = 0; i < length; i++) {
          ${this.variables.map((name) => `let ${name};`).join('')}
          output.push(${text});
        }
      };`;
    // eslint-disable-next-line @typescript-eslint/no-implied-eval -- see the head of this file
    return (new Function('constants', source) as (constants: unknown[]) => Kernel)(this.constants);
  }

  private write(node: Expression): Code {
    switch (node.kind) {
      case 'literal':
        return { text: this.constant(node.value), nullable: node.value === null };
      case 'input':
        return this.writeInput(node.index, ['int', 'bigint', 'double'].includes(node.type.kind));
      case 'attribute':
        return { text: `p${node.id}`, nullable: true };
      case 'lambda': {
        const parameters = node.parameters.map(({ id }) => `p${id}`);
        return { text: `((${parameters.join()}) => ${this.write(node.args[0]!).text})`, nullable: false };
      }
      case 'call':
        return this.writeCall(node);
      case 'aggregate':
        throw new Error(`${node.name} was left outside an aggregation`);
    }
  }

  private writeInput(index: number, isNumber: boolean): Code {
    this.inputs.add(index);
    const nullable = this.hasNulls[index]!;
    if (!isNumber) return { text: `${this.constant(valueAt)}(c${index}, i)`, nullable };
    const value = `v${index}[i]`;
    return {
      text: nullable ? `(${this.constant(isValid)}(c${index}, i) ? ${value} : null)` : value,
      nullable,
    };
  }

  private writeCall(node: Call): Code {
    const args = node.args.map((arg) => this.write(arg));
    const { implement, nulls } = FUNCTIONS.get(node.name)!;
    if (!implement)
      return {
        text: `(${this.writeLazy(
          node.name,
          args.map(({ text }) => text),
        )})`,
        nullable: true,
      };

    const guards: string[] = [];
    const values = args.map(({ text, nullable }) => {
      if (!nullable || !propagatesNull(node.name)) return text;
      const variable = this.variable();
      guards.push(`(${variable} = ${text}) === null`);
      return variable;
    });
    const invocation = `${this.constant(implement(node))}(${values.join()})`;
    if (guards.length > 0) return { text: `(${guards.join(' || ')} ? null : ${invocation})`, nullable: true };
    return { text: invocation, nullable: nulls === 'adds' || nulls === 'handles' };
  }

  /** These forms must not evaluate an argument that they do not need, as it might fail. */
  private writeLazy(name: string, args: string[]): string {
    if (name === 'coalesce') return args.join(' ?? ');
    if (name === 'and' || name === 'or') {
      const [a, b, decisive] = [this.variable(), this.variable(), name === 'or'];
      const decided = `(${a} = ${args[0]!}) === ${decisive} || (${b} = ${args[1]!}) === ${decisive}`;
      return `${decided} ? ${decisive} : ${a} === null || ${b} === null ? null : ${!decisive}`;
    }
    // A flat chain of || stays shallow for the JavaScript parser, however many branches there are.
    const result = this.variable();
    const otherwise = args.length % 2 === 1 ? args.at(-1)! : 'null';
    const branches = args.flatMap((value, n) =>
      n % 2 === 1 ? `${args[n - 1]!} && (${result} = ${value}, true)` : [],
    );
    return `${branches.join(' || ')} ? ${result} : ${otherwise}`;
  }

  private constant(value: unknown): string {
    return `k${this.constants.push(value) - 1}`;
  }

  private variable(): string {
    const name = `t${this.variables.length}`;
    this.variables.push(name);
    return name;
  }
}
