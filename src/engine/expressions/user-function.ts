/**
 * JavaScript UDFs. They run on the driver's thread, so that they keep their closures and imports. A task sends the
 * arguments a batch at a time, as Spark does to Python. So a UDF inside a CASE is called for every row, even for rows
 * that take another branch.
 */
import { AsyncLocalStorage } from 'node:async_hooks';
import { SqlError } from '../../spark/sql/sql-error.js';
import { batchOf } from '../columns/builder.js';
import { type Batch, type Column, valueAt } from '../columns/column.js';
import { type DataType, STRING, typeName, type Value } from '../data-type.js';
import { type JsonValue, toJson } from '../query-result.js';
import { callDriver } from '../scheduler/driver-call.js';
import { unsupported } from '../unsupported.js';
import { argumentsOf, type Call, call, type Expression, literal, rewrite } from './expression.js';
import { caster } from './functions/cast.js';

export interface UserFunction {
  readonly returns: DataType;
  readonly apply: (...args: JsonValue[]) => unknown;
}

/** By name in lower case. */
export type UserFunctions = ReadonlyMap<string, UserFunction>;

interface Request {
  readonly name: string;
  readonly rows: readonly JsonValue[][];
}

/** The call's first argument is the function's name. */
const USER_CALL = 'udf';

const registered = new AsyncLocalStorage<UserFunctions>();

export const withUserFunctions = <T>(functions: UserFunctions, work: () => T): T =>
  registered.run(functions, work);
export const isUserFunction = (name: string): boolean => registered.getStore()?.has(name) ?? false;

export function userCall(name: string, args: readonly Expression[]): Expression {
  return call(USER_CALL, registered.getStore()!.get(name)!.returns, literal(name, STRING), ...args);
}

const isUserCall = (node: Expression): node is Call => node.kind === 'call' && node.name === USER_CALL;

export const hasUserCall = (node: Expression): boolean =>
  isUserCall(node) || argumentsOf(node).some(hasUserCall);

/** In a task: gives the expression with its UDFs' results as further columns of the batch. */
export function callUserFunctions(
  expression: Expression,
  batch: Batch,
  evaluate: (expression: Expression, batch: Batch) => Column,
): [Expression, Batch] {
  const columns = [...batch.columns];
  const remainder = rewrite(expression, (node) => {
    if (node.kind === 'lambda' && hasUserCall(node))
      throw unsupported('a JavaScript function inside a lambda');
    if (!isUserCall(node)) return undefined;
    const [name, ...args] = node.args.map((arg) => evaluate(arg, batch));
    const rows = Array.from({ length: batch.length }, (_, row) =>
      args.map((arg) => toJson(valueAt(arg, row), arg.type)),
    );
    const values = rows.length === 0 ? [] : (callDriver({ name: valueAt(name!, 0), rows }) as Value[]);
    columns.push(
      batchOf(
        [node.type],
        values.map((value) => [value]),
      ).columns[0]!,
    );
    return { kind: 'input', index: columns.length - 1, type: node.type };
  });
  return [remainder, { length: batch.length, columns }];
}

/** On the driver: answers a task's request. */
export async function answerUserCall(functions: UserFunctions, request: unknown): Promise<Value[]> {
  const { name, rows } = request as Request;
  const { returns, apply } = functions.get(name)!;
  try {
    const results = await Promise.all(rows.map((args) => apply(...args)));
    return results.map((result) => fromJavaScript(result, returns));
  } catch (error) {
    throw new SqlError(
      `The function ${name} failed: ${error instanceof Error ? error.message : String(error)}`,
    );
  }
}

/** Takes the forms in which rows are given, and also bigints, Dates, bytes, Maps and objects. */
function fromJavaScript(value: unknown, type: DataType): Value {
  if (value === null || value === undefined) return null;
  const items: unknown = value instanceof Map ? [...value] : value;
  if ('element' in type && Array.isArray(items))
    return items.map((item) => fromJavaScript(item, type.element));
  if (type.kind === 'struct' && typeof value === 'object')
    return type.members.map((member, i) =>
      fromJavaScript(Reflect.get(value, Array.isArray(value) ? i : member.name), member.type),
    );
  if (type.kind === 'binary' && value instanceof Uint8Array) return Buffer.from(value).toString('latin1');
  if (type.kind === 'binary' && typeof value === 'string')
    return Buffer.from(value, 'base64').toString('latin1');

  const scalar: unknown = value instanceof Date ? value.toISOString() : value;
  const isScalar =
    typeof scalar === 'string' ||
    typeof scalar === 'number' ||
    typeof scalar === 'bigint' ||
    typeof scalar === 'boolean';
  if (!isScalar || 'element' in type || type.kind === 'struct')
    throw new Error(`it returned a value that is not of type ${typeName(type)}`);
  return caster(STRING, type)(String(scalar));
}
