// Bounds on count tables for a hidden factor that may last: it tilts the law of the whole remaining return.
import type { Method, Sample } from '../method.js';
import { anyConfounder, fitTables } from '../tables/methods.js';
import { lastingBound } from './bound.js';

export const lasting: Method<Sample> = {
  name: 'lasting',
  module: import.meta.url,
  parameters: anyConfounder.parameters,
  hidden: 'lasting',
  family: 'tables',
  fresh: anyConfounder,
  fit: fitTables,
  bound: ({ model }, query) => lastingBound(model, query),
};
