import type { AnyRule } from '../rule.js';
import * as rules from './all.js';

export const RULES: readonly AnyRule[] = Object.values(rules).sort((a, b) =>
  a.name.localeCompare(b.name, 'en'),
);
