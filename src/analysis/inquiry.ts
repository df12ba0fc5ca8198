import { groups } from 'd3-array';

import { chooseFit, type ChosenFit, fitForPolicy } from './choose-fit.js';
import type { MethodRequest } from './choose-method.js';
import type { Context } from './context.js';
import { type Evidence, readEvidence } from './evidence.js';
import type { Settings } from './options.js';

/** All that is settled before any bound is computed: what was read, how it is fitted, and what is asked of it. */
export interface Inquiry extends Evidence, ChosenFit, Context {
  readonly settings: Settings;
}

/**
 * Each policy gets the covariates and the fit that it would get alone, and those that get the same share an inquiry.
 * Usually there is just one. The first has the first policy.
 */
export async function inquiriesOf(settings: Settings, request: MethodRequest, context: Context): Promise<Inquiry[]> {
  const inquiries: Inquiry[] = [];
  for (const all of await readEvidence(settings, request, context)) {
    for (const [, policies] of groups(all.policies, ({ keyOfRow }) => keyOfRow !== undefined)) {
      const evidence = { ...all, policies };
      const shared = chooseFit(evidence, settings, request);
      const fits: ChosenFit[] = [];
      for (const policy of policies) fits.push(await fitForPolicy(shared, policy, evidence));
      for (const fit of new Set(fits)) {
        const own = policies.filter((_, at) => fits[at] === fit);
        inquiries.push({ ...evidence, ...fit, ...context, policies: own, settings });
      }
    }
  }
  return inquiries;
}
