import type { Value } from '../data-type.js';
import type { Expression } from './expression.js';
import { isPure } from './functions/catalog.js';
import { evaluateConstant } from './kernel/kernel.js';

const isClosed = (node: Expression): boolean =>
  node.kind === 'literal' || (node.kind === 'call' && node.args.every(isClosed));

/** Whether the value can be computed without reading a row. */
export const isConstant = (node: Expression): boolean => isClosed(node) && isPure(node);

export const constantValue = (node: Expression): Value | undefined =>
  isConstant(node) ? evaluateConstant(node) : undefined;
