// One regression for all steps. Its code and learners load only when it is used.
//
// pool.ts lays the log out as transitions, and selection.ts picks the terms of a basis from features.ts. design.ts writes a
// policy's rows in that basis, and fitted-q.ts and value.ts give its value. cells.ts makes a small table of the result, on
// which bounds.ts has the table methods find a hidden factor's loss.
import { membersOf, type Group } from '../../model/group.js';
import { perObject } from '../../model/memo.js';
import type { Method, Sample } from '../method.js';
import { parametersNamed } from '../parameters.js';
import type { PooledFit } from './fitted.js';

const fit = async (sample: Sample): Promise<PooledFit> => (await import('./fitted.js')).fitPooled(sample);

const startingIn = perObject((fitted: PooledFit) =>
  perObject((group: Group): PooledFit => {
    const members = membersOf(group, fitted.pool.episodes);
    const startWeight = fitted.startWeight.map((weight, episode) => weight * members[episode]);
    return { ...fitted, startWeight, startsByAction: group.byAction };
  }),
);

function byPooling(name: string, hidden: Method['hidden']): Method<PooledFit> {
  const isFresh = hidden === 'fresh';
  return {
    name,
    module: import.meta.url,
    parameters: parametersNamed('gamma', 'delta', 'confoundedSteps', 'horizon', 'discount'),
    needs: { episodes: true },
    hidden,
    family: 'pooled',
    time: 'pooled',
    isCostlyToFit: true,
    detailsBy: 'episode',
    fit,
    bound: async (fitted, query) => ({
      value: (await (await import('./bounds.js')).pooledBound(fitted, query, isFresh, false)).value,
    }),
    scores: async (fitted, query) => (await import('./bounds.js')).pooledBound(fitted, query, isFresh, true),
    paired: async (fitted, query, rival, scored) =>
      (await import('./bounds.js')).pairedBound(fitted, query, rival, isFresh, scored),
    among: (fitted, group) => startingIn(fitted)(group),
    diagnose: async (fitted, question) => (await import('./diagnose.js')).diagnosePooled(fitted, question),
    benchmark: async (fitted, column, question) =>
      (await import('./benchmark.js')).benchmarkPooled(fitted, column, question),
    details: async (fitted, question) => (await import('./bounds.js')).boundsByEpisode(fitted, question, isFresh),
  };
}

export const freshPooled = byPooling('pooled-fresh', 'fresh');

export const pooled: Method<PooledFit> = { ...byPooling('pooled', 'lasting'), fresh: freshPooled };
