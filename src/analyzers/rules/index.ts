import type { AnyRule } from '../rule.js';
import * as rules from './all.js';

/** In alphabetical order, which is how a module lists its exports. */
export const RULES: readonly AnyRule[] = Object.values(rules);
