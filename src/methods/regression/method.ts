// Cross-fitted, doubly robust regression on everything recorded. Its code and learners load only when it is used.
import { type Group, membersOf } from '../../model/group.js';
import { perObject } from '../../model/memo.js';
import type { Method, Sample } from '../method.js';
import { parametersNamed } from '../parameters.js';
import { isConfounded } from '../tables/problem.js';
import type { Fitted } from './fitted.js';

const fit = async (sample: Sample): Promise<Fitted> => (await import('./fitted.js')).fitRegression(sample);

const narrowed = perObject((fitted: Fitted) =>
  perObject((group: Group): Fitted => {
    const { episodes, episodeWeight } = fitted.log;
    const totalWeight = membersOf(group, episodes).reduce((sum, own, at) => sum + own * episodeWeight[at], 0);
    return { ...fitted, log: { ...fitted.log, group, totalWeight } };
  }),
);

function byRegression(name: string, hidden: Method['hidden']): Method<Fitted> {
  const isFresh = hidden === 'fresh';
  const scores: Method<Fitted>['scores'] = async (fitted, query) =>
    (await import('./bounds.js')).regressionBound(fitted, query, isFresh);
  return {
    name,
    module: import.meta.url,
    parameters: parametersNamed('gamma', 'delta', 'confoundedSteps', 'horizon', 'discount'),
    needs: { episodes: true },
    hidden,
    family: 'regression',
    time: 'per-step',
    isCostlyToFit: true,
    averagesEpisodes: true,
    detailsBy: 'episode',
    fit,
    bound: async (fitted, query) => ({ value: (await scores(fitted, query)).value }),
    scores,
    paired: async (fitted, query, rival) =>
      isConfounded(query, 0) ? (await import('./bounds.js')).regressionBound(fitted, query, isFresh, rival) : undefined,
    among: (fitted, group) => narrowed(fitted)(group),
    diagnose: async (fitted, question) => (await import('./diagnose.js')).diagnoseRegression(fitted, question),
    benchmark: async (fitted, column, { objective }) =>
      (await import('./benchmark.js')).strengthIfHidden(fitted, column, objective),
    details: async (fitted, question) => (await import('./bounds.js')).episodeBounds(fitted, question, isFresh),
  };
}

export const freshRegression = byRegression('regression-fresh', 'fresh');

export const regression: Method<Fitted> = { ...byRegression('regression', 'lasting'), fresh: freshRegression };
