import type { AnyRule } from '../rule.js';
import * as rules from './all.js';

/** In order of name. Node lists a module's exports in that order, but Vitest does not. */
export const RULES: readonly AnyRule[] = Object.values(rules).sort((a, b) => (a.name < b.name ? -1 : 1));
