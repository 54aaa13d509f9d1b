/**
 * Compiles an expression into one loop over a batch's typed arrays.
 *
 * The generated source holds only fixed fragments and numbered names. Literals and function
 * implementations reach it as values, so no text of the user's is ever parsed as JavaScript.
 */
import { ColumnBuilder } from '../../columns/builder.js';
import {
  allocate,
  allValid,
  type Batch,
  type Column,
  setNull,
  storageOf,
  valueAt,
} from '../../columns/column.js';
import { highsOf } from '../../columns/decimal-words.js';
import { hashRows } from '../../columns/murmur3.js';
import { columnAt } from '../../columns/picked.js';
import { type DataType, isNested, isWideDecimal } from '../../data-type.js';
import { type Call, type Expression, identityOf } from '../expression.js';
import { addsNull, FUNCTIONS, propagatesNull } from '../functions/catalog.js';
import { byteTest } from './byte-tests.js';
import { pushString, stringReader } from './string-cells.js';

export type Kernel = (batch: Batch) => Column;

/** A JavaScript expression for the value in row `i`: a name, an element, a call, or anything in parentheses. */
interface Code {
  readonly text: string;
  readonly nullable: boolean;
}

export function compileKernel(expression: Expression, readsNulls: boolean): Kernel {
  return new KernelWriter(readsNulls).compile(expression);
}

class KernelWriter {
  private readonly shared: unknown[] = [];
  private readonly inputs = new Set<number>();
  private readonly preparations = new Map<string, string>();
  private readonly variables: string[] = [];

  constructor(private readonly readsNulls: boolean) {}

  compile(expression: Expression): Kernel {
    const loop = this.writeLoop(this.write(expression), expression.type);
    const inputs = [...this.inputs].map(
      (n) =>
        `const c${n} = ${this.share(columnAt)}(batch, ${n}), { values: v${n}, offsets: o${n}, validity: n${n}, highs: h${n} } = c${n};`,
    );
    const source = `
      const [${this.shared.map((_, n) => `k${n}`).join()}] = shared;
      return (batch) => { const { length } = batch; ${[...inputs, ...this.preparations.values()].join('')} ${loop} };`;
    // eslint-disable-next-line @typescript-eslint/no-implied-eval -- see the head of this file
    return (new Function('shared', source) as (shared: unknown[]) => Kernel)(this.shared);
  }

  private writeLoop({ text, nullable }: Code, resultType: DataType): string {
    const type = this.share(resultType);
    const forEachRow = (step: string): string =>
      `for (let i = 0; i < length; i++) { let ${[...this.variables, 'value'].join()}; value = ${text}; ${step} }`;
    const push =
      resultType.kind === 'string' ? `${this.share(pushString)}(output, value);` : 'output.push(value);';
    if (isNested(resultType) || storageOf(resultType) === 'bytes')
      return `const output = new ${this.share(ColumnBuilder)}(${type}, length);
        ${forEachRow(push)}
        return output.finish();`;

    const storeNull = `if (value === null) ${this.share(setNull)}(validity ??= ${this.share(allValid)}(length), i); else`;
    const noteWide = isWideDecimal(resultType)
      ? 'if (BigInt.asIntN(64, value) !== value) wide.push([i, value]);'
      : '';
    const store = `{ values[i] = ${resultType.kind === 'boolean' ? 'value ? 1 : 0' : 'value'}; ${noteWide} }`;
    return `const values = ${this.share(allocate)}(${type}, length);
      const wide = [];
      let validity;
      ${forEachRow(nullable ? `${storeNull} ${store}` : store)}
      return { type: ${type}, length, validity, values, highs: ${this.share(highsOf)}(values, wide) };`;
  }

  private write(node: Expression): Code {
    switch (node.kind) {
      case 'literal':
        return { text: this.share(node.value), nullable: node.value === null };
      case 'input':
        return this.fromInput(node.index, this.cell(node.index, node.type));
      case 'attribute':
        return { text: `p${node.id}`, nullable: true };
      case 'lambda': {
        const parameters = node.parameters.map(({ id }) => `p${id}`);
        return { text: `((${parameters.join()}) => ${this.write(node.args[0]!).text})`, nullable: false };
      }
      case 'call':
        return this.writeUndecoded(node) ?? this.writeCall(node);
      case 'aggregate':
      case 'subquery':
        throw new Error(`${identityOf(node)} was left in an expression over rows`);
    }
  }

  private cell(n: number, type: DataType): string {
    if (type.kind === 'boolean') return `(v${n}[i] === 1)`;
    if (type.kind === 'string') return `${this.perBatch(`s${n}`, stringReader, `c${n}`)}(i)`;
    const decoded = (): string => `${this.share(valueAt)}(c${n}, i)`;
    if (isWideDecimal(type)) return `(h${n} ? ${decoded()} : v${n}[i])`;
    return isNested(type) || type.kind === 'binary' || type.kind === 'void' ? decoded() : `v${n}[i]`;
  }

  /** `value` where row `i` of the input is not NULL. */
  private fromInput(n: number, value: string): Code {
    this.inputs.add(n);
    if (!this.readsNulls) return { text: value, nullable: false };
    return { text: `(!n${n} || n${n}[i >> 3] & (1 << (i & 7)) ? ${value} : null)`, nullable: true };
  }

  /** Some calls on a column need only its bytes, its offsets or its validity. */
  private writeUndecoded(node: Call): Code | undefined {
    const [subject] = node.args;
    if (subject?.kind !== 'input') return undefined;
    const n = subject.index;
    const inputs = node.args.flatMap((arg) => (arg.kind === 'input' ? [arg.index] : []));
    if (node.name === 'hash' && inputs.length === node.args.length) {
      for (const input of inputs) this.inputs.add(input);
      const batch = `{ length, columns: [${inputs.map((input) => `c${input}`).join()}] }`;
      return { text: `${this.perBatch(`hash${inputs.join('_')}`, hashRows, batch)}[i]`, nullable: false };
    }
    if (node.name === 'size' && subject.type.kind !== 'void')
      return this.fromInput(n, `(o${n}[i + 1] - o${n}[i])`);
    if (node.name === 'isnull' || node.name === 'isnotnull')
      return {
        text: `(${this.fromInput(n, 'true').text} === ${node.name === 'isnull' ? 'null' : 'true'})`,
        nullable: false,
      };
    const test = byteTest(node);
    return test && this.fromInput(n, `${this.share(test)}(v${n}, o${n}[i], o${n}[i + 1])`);
  }

  private writeCall(node: Call): Code {
    const args = node.args.map((arg) => this.write(arg));
    const { implement, inline, nulls } = FUNCTIONS.get(node.name)!;
    if (!implement && !inline) return this.writeLazy(node.name, args);

    const [guards, assignments]: [string[], string[]] = [[], []];
    const names = args.map(({ text, nullable }) => {
      const name = /^\w+$/.test(text) ? text : this.variable();
      const assigned = name === text ? name : `(${name} = ${text})`;
      if (nullable && propagatesNull(node.name)) guards.push(`${assigned} === null`);
      else if (name !== text) assignments.push(assigned);
      return name;
    });
    const computed = inline?.(node, names, this.share) ?? `${this.share(implement!(node))}(${names.join()})`;
    const text = `(${[...assignments, computed].join()})`;
    if (guards.length > 0) return { text: `(${guards.join(' || ')} ? null : ${text})`, nullable: true };
    return { text, nullable: addsNull(node) || nulls === 'handles' };
  }

  /** These forms must not evaluate an argument that they do not need, as it might fail. */
  private writeLazy(name: string, codes: readonly Code[]): Code {
    const args = codes.map(({ text }) => text);
    if (name === 'coalesce')
      return { text: `(${args.join(' ?? ')})`, nullable: codes.every((code) => code.nullable) };
    if (name === 'nanvl') {
      const value = this.variable();
      return { text: `(Number.isNaN(${value} = ${args[0]!}) ? ${args[1]!} : ${value})`, nullable: true };
    }
    if (name === 'and' || name === 'or') {
      if (!codes.some(({ nullable }) => nullable))
        return { text: `(${args.join(name === 'or' ? ' || ' : ' && ')})`, nullable: false };
      const [a, b, decisive] = [this.variable(), this.variable(), name === 'or'];
      const decided = `(${a} = ${args[0]!}) === ${decisive} || (${b} = ${args[1]!}) === ${decisive}`;
      return {
        text: `(${decided} ? ${decisive} : ${a} === null || ${b} === null ? null : ${!decisive})`,
        nullable: true,
      };
    }
    // A flat chain of || stays shallow for the JavaScript parser, however many branches there are.
    const result = this.variable();
    const otherwise = args.length % 2 === 1 ? args.at(-1)! : 'null';
    const branches = args.flatMap((value, n) =>
      n % 2 === 1 ? `${args[n - 1]!} && (${result} = ${value}, true)` : [],
    );
    return { text: `(${branches.join(' || ')} ? ${result} : ${otherwise})`, nullable: true };
  }

  /** Returns the variable that holds the result of a call that is made once, before the loop. */
  private perBatch(name: string, prepare: unknown, argument: string): string {
    this.preparations.set(name, `const ${name} = ${this.share(prepare)}(${argument});`);
    return name;
  }

  private readonly share = (value: unknown): string => `k${this.shared.push(value) - 1}`;

  private variable(): string {
    const name = `t${this.variables.length}`;
    this.variables.push(name);
    return name;
  }
}
