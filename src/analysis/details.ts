import { cross } from 'd3-array';

import { fittedAmong } from '../inference/estimator.js';
import { InputError } from '../model/errors.js';
import { type Group, membersOf } from '../model/group.js';
import { remembered } from '../model/memo.js';
import type { Side } from '../model/objective.js';
import type { NamedPolicy } from '../model/policy.js';
import type { Detail } from './context.js';
import type { Inquiry } from './inquiry.js';
import { questionAt } from './inspect.js';

const BATCH_ROWS = 2000;

/** Gives the rows of `--details` to whichever listeners want them. */
export async function sendDetails(inquiries: readonly Inquiry[]): Promise<void> {
  const { onDetails, onDetailStream } = inquiries[0].options;
  if (!onDetails && !onDetailStream) return;
  const methods = inquiries.map(({ method }) => method);
  const lacking = methods.find((method) => !method.details);
  if (lacking) throw new InputError(`The method ${lacking.name} has no bounds for --details. Leave it out.`);

  const columns = [
    'policy',
    'gamma',
    'delta',
    ...new Set(methods.map(({ detailsBy = 'state' }) => detailsBy)),
    'lower',
    'upper',
    ...(methods.some(({ fresh }) => fresh?.details !== undefined) ? ['freshLower', 'freshUpper'] : []),
    'baselineLower',
    'baselineUpper',
  ];
  const batches = {
    async *[Symbol.asyncIterator]() {
      for (const inquiry of inquiries) yield* detailBatches(inquiry);
    },
  };
  onDetailStream?.({ columns, batches });
  if (!onDetails) return;
  const rows: Detail[] = [];
  for await (const batch of batches) rows.push(...batch);
  onDetails(rows);
}

/** 1 for each episode in a group, or for each state in which one starts. */
function membersIn(data: Inquiry['data'], group: Group, by: 'state' | 'episode'): Uint8Array {
  if ('model' in data) return group.includes;
  const { state, episodeStart, stateCount } = data.episodes;
  const members = membersOf(group, data.episodes);
  if (by === 'episode') return members;
  const states = new Uint8Array(stateCount);
  members.forEach((own, episode) => (states[state[episodeStart[episode]]] |= own));
  return states;
}

async function* detailBatches(inquiry: Inquiry): AsyncGenerator<Detail[]> {
  const { method, sample, data, policies, baseline, practice, settings } = inquiry;
  const { detailsBy = 'state' } = method;
  const among = inquiry.groups.among?.group;
  const fit = await fittedAmong(method, sample, among);
  const members = among && membersIn(data, among, detailsBy);
  const labelOf = (at: number): string =>
    detailsBy === 'episode' && 'episodes' in data ? data.episodeLabel(at) : data.labels.states[at];
  const boundsOf = async (policy: NamedPolicy, gamma: number, delta: number): Promise<Record<Side, Float64Array>> =>
    method.details!(fit, questionAt(inquiry, { policy, gamma, delta }));
  const baselines = new Map<string, ReturnType<typeof boundsOf>>();

  for (const policy of policies) {
    for (const [gamma, delta] of cross(settings.gamma, settings.delta)) {
      inquiry.options.signal?.throwIfAborted();
      const { lower, upper } = await boundsOf(policy, gamma, delta);
      const fresh = await method.fresh?.details?.(fit, questionAt(inquiry, { policy, gamma, delta }));
      // No hidden factor biases current practice.
      const rival = await (baseline
        ? remembered(policies.length > 1 ? baselines : new Map(), `${gamma} ${delta}`, () =>
            boundsOf(baseline, gamma, delta),
          )
        : remembered(baselines, '', () => boundsOf(practice, 1, Infinity)));
      let batch: Detail[] = [];
      for (let at = 0; at < lower.length; at++) {
        if (Number.isNaN(lower[at]) || members?.[at] === 0) continue;
        batch.push({
          policy: policy.name,
          gamma,
          delta,
          [detailsBy]: labelOf(at),
          lower: lower[at],
          upper: upper[at],
          ...(fresh && { freshLower: fresh.lower[at], freshUpper: fresh.upper[at] }),
          baselineLower: rival.lower[at],
          baselineUpper: rival.upper[at],
        });
        if (batch.length < BATCH_ROWS) continue;
        yield batch;
        batch = [];
      }
      if (batch.length > 0) yield batch;
    }
  }
}
