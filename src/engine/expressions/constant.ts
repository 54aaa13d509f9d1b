import type { Value } from '../data-type.js';
import type { Expression } from './expression.js';
import { isPure } from './functions/catalog.js';
import { evaluateConstant } from './kernel/kernel.js';

const isClosed = (node: Expression): boolean =>
  node.kind === 'literal' || (node.kind === 'call' && node.args.every(isClosed));

/** Whether the value is known before any row is. */
export const isConstant = (node: Expression): boolean => isClosed(node) && isPure(node);

export const constantValue = (node: Expression): Value | undefined =>
  isConstant(node) ? evaluateConstant(node) : undefined;
