// Bounds on count tables for a hidden factor that may last: it tilts the law of the whole remaining return.
//
// reference.ts is the whole recursion, written plainly. To make it fast, plan/ picks the values that the laws are kept on,
// and recursion.ts takes step.ts back from the horizon. scores/ runs the same steps forward, for the interval.
import type { Method, Sample } from '../method.js';
import { startingIn } from '../sample.js';
import { diagnose } from '../tables/diagnostics.js';
import { anyConfounder, fitTables } from '../tables/methods.js';
import { pairedOnTables } from '../tables/parted.js';
import { impliedLasting } from './benchmark.js';
import { equalsFresh, inspectLasting, factorsAgree, lastingBound, lastingByState } from './bound.js';
import { safestLastingPolicy } from './improve.js';
import { scoredLasting } from './scores/scores.js';

export const lasting: Method<Sample> = {
  name: 'lasting',
  module: import.meta.url,
  parameters: anyConfounder.parameters,
  hidden: 'lasting',
  family: 'tables',
  fresh: anyConfounder,
  fit: fitTables,
  among: startingIn,
  bound: ({ model }, query) => lastingBound(model, query),
  scores: (sample, query) => scoredLasting(sample, query),
  paired: pairedOnTables,
  diagnose: (sample, question) =>
    diagnose(sample, question, question, equalsFresh(sample.model, question) ? undefined : inspectLasting),
  benchmark: ({ log }, column, { objective }) => impliedLasting(log!, column, objective),
  details: (sample, question) =>
    equalsFresh(sample.model, question)
      ? anyConfounder.details!(sample, question)
      : lastingByState(sample.model, question),
  async verify(sample, questions, random) {
    const own = questions.filter((question) => !equalsFresh(sample.model, question));
    if (own.length === 0) return anyConfounder.verify!(sample, questions, random);
    return (await import('./verify.js')).verifyLasting(sample.model, own, random);
  },
  improve: (sample, query) =>
    factorsAgree(sample.model, query)
      ? anyConfounder.improve!(sample, query)
      : safestLastingPolicy(sample.model, query),
};
