import type { Rule } from '../rule.js';
import { broadcastDemotion } from './broadcast-demotion.js';
import { coalesceIneffective } from './coalesce-ineffective.js';
import { replanOverhead } from './replan-overhead.js';
import { rowSkew } from './row-skew.js';

export const RULES: readonly Rule[] = [rowSkew, coalesceIneffective, replanOverhead, broadcastDemotion];
