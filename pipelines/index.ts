import type { Pipeline } from '../src/stages/pipeline.js';
import { anyConfounder } from './any-confounder.js';
import { bounds, priors, rectangularity } from './bounds.js';
import { environments } from './environments.js';
import { horizon } from './horizon.js';
import { lasting } from './lasting.js';
import { learnedRules } from './learned-rules.js';
import { nkybSpread, nkybTables } from './nkyb.js';
import { persistence } from './persistence.js';
import { tightness } from './tightness.js';
import { toyTransitions } from './toy-transitions.js';

/** Every figure and table of the paper. */
export const paper: readonly Pipeline[] = [
  toyTransitions,
  bounds,
  rectangularity,
  ...priors,
  nkybSpread,
  horizon,
  anyConfounder,
  persistence,
  lasting,
  learnedRules,
  environments,
  tightness,
  nkybTables,
];
