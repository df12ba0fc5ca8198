import { group } from 'd3-array';

import type { FollowUp } from '../inference/evaluation.js';
import type { Log } from '../input/log.js';
import { type LogOptions, logOptionsSchema } from '../input/options.js';
import { applyPolicy, type PolicyDefinition, readPolicy, type ReadPolicy } from '../input/policy.js';
import type { Table } from '../input/table.js';
import type { Episodes } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { perObject, remembered } from '../model/memo.js';
import { currentPractice, type NamedPolicy } from '../model/policy.js';
import { indices } from '../model/sort.js';
import { largestSize } from '../model/sums.js';
import { type Model, rewardRange } from '../model/table.js';
import type { MethodRequest } from './choose-method.js';
import type { Context } from './context.js';
import { policySource } from './files.js';
import { atHorizon } from './follow-up.js';
import { groupColumns, type Groups, groupsAmong, groupsAsked, requireSameLevels } from './groups.js';
import { requireWholeHorizon, type Settings } from './options.js';
import { adjustedFor, columnsSeenByAll } from './own-columns.js';
import { dataReader } from './read-data.js';

/** What the user brought: a log or a table, and the policies that are set against it with the same columns. */
export interface Evidence {
  readonly data: Log | Table;
  /** If the log has follow-up times. `data` then holds the outcomes by the horizon, as single decisions. */
  readonly followUp?: FollowUp;
  /** The same evidence by another follow-up time. */
  readonly followedTo?: (horizon: number) => Evidence;
  readonly groups: Groups;
  readonly policies: readonly ReadPolicy[];
  /** Absent for current practice. */
  readonly baseline?: ReadPolicy;
  readonly practice: NamedPolicy;
  /** All that were asked about, in order, those that read other columns too. */
  readonly everyPolicy: readonly ReadPolicy[];
  /** The SHA-256 of each file, by the name that was given. */
  readonly hashes: ReadonlyMap<string, string>;
  /** The size of the largest reward. */
  readonly scale: number;
}

// Fits and bounds are remembered by policy, so the same policy on the same data must be the same object.
const practiceIn = perObject(({ stateCount }: Episodes | Model) => ({
  name: 'current practice',
  ...currentPractice(stateCount),
}));
const policiesOn = perObject((_source: Episodes | Model) => new Map<string, ReadPolicy>());
const withEpisodes = perObject((log: Log) => perObject((episodes: Episodes): Log => ({ ...log, episodes })));
const sourceIn = (data: Log | Table): Episodes | Model => ('model' in data ? data.model : data.episodes);

/** A policy or the baseline, as it was given. */
interface Given {
  readonly source: string;
  readonly name: string;
  readonly definition: PolicyDefinition;
}

const textsOf = (given: readonly Given[]): string[] => given.flatMap(({ definition }) => definition.text ?? []);

/**
 * There is one `Evidence` for each set of columns that a policy adds to the covariates or the state. The log is read
 * once, and again only for policies whose columns would change it for the others.
 */
export async function readEvidence(
  settings: Settings,
  request: MethodRequest,
  context: Context,
  alsoRead: LogOptions['groupColumns'] = [],
): Promise<Evidence[]> {
  const given = await policiesGiven(settings, context);
  const baselines = given.splice(settings.policy.length);
  const shaping: LogOptions = {
    ...Object.fromEntries(Object.entries(settings).filter(([name]) => Object.hasOwn(logOptionsSchema.shape, name))),
    fit: request.family,
    groupColumns: [...groupColumns(settings), ...alsoRead],
    ...(settings.stop && { horizon: settings.horizon }),
  };
  const alike = group(given, (own) => JSON.stringify(columnsSeenByAll(textsOf([own, ...baselines]), shaping)));
  const batches = given.length > 0 ? [...alike.values()] : [[]];
  const read = dataReader(settings, request, context, batches.length);

  const hashes = new Map<string, string>();
  const everyPolicy: ReadPolicy[] = [];
  const evidence: Evidence[] = [];
  for (const [reading, batch] of batches.entries()) {
    const options = { ...shaping, policy: textsOf([...batch, ...baselines]) };
    const { data: whole, asBefore } = await read(options, reading);
    if (!('followUpTimes' in whole)) requireWholeHorizon(settings);
    const scale = scaleOf(whole);
    if (scale > LIMITS.reward) {
      throw new InputError(
        `A reward is larger in size than the limit of ${LIMITS.reward}. Correct it, or list it in --missing-values if it is a code.`,
      );
    }
    if ('model' in whole) hashes.set(settings.table!, whole.sha256).set(settings.initial!, whole.initialSha256);
    else if (typeof settings.log === 'string') hashes.set(settings.log, whole.sha256);

    const applied = async ({ source, name, definition }: Given, data: Log | Table): Promise<ReadPolicy> => {
      const policy = { ...(await applyPolicy(definition, data, options)), name };
      if (policy.sha256) hashes.set(source, policy.sha256);
      return remembered(policiesOn(sourceIn(data)), JSON.stringify([name, source, policy.sha256]), () => policy);
    };
    const renewed = (log: Log): Log => withEpisodes(log)(asBefore(log.episodes));
    const policiesByData = new Map<Log | Table, ReadPolicy[]>(batch.length === 0 ? [[whole, []]] : []);
    for (const own of batch) {
      const texts = textsOf([own, ...baselines]);
      const data = 'model' in whole ? whole : renewed(adjustedFor(whole, texts, options.groupColumns));
      const policy = (everyPolicy[given.indexOf(own)] = await applied(own, data));
      remembered(policiesByData, data, () => []).push(policy);
    }

    for (const [data, policies] of policiesByData) {
      const baseline = baselines.length > 0 ? await applied(baselines[0], data) : undefined;
      const groups = groupsAsked(data, settings, options);
      requireSameLevels(groups, evidence.at(0)?.groups ?? groups);
      const all = {
        data,
        groups,
        policies,
        baseline,
        practice: practiceIn(sourceIn(data)),
        everyPolicy,
        hashes,
        scale,
      };
      evidence.push('followUpTimes' in data ? followedTo(all, data, settings) : all);
    }
  }
  return evidence;
}

/** The policies and then the baseline. Files in different folders may share a name, so each name is made distinct. */
async function policiesGiven({ policy, baseline }: Settings, context: Context): Promise<Given[]> {
  const given: Given[] = [];
  for (const source of baseline === undefined ? policy : [...policy, baseline]) {
    const definition = await readPolicy(policySource(source, context));
    let { name } = definition;
    for (let copy = 2; given.some((other) => other.name === name); copy++) name = `${definition.name} (${copy})`;
    given.push({ source, name, definition });
  }
  return given;
}

function followedTo(evidence: Evidence, log: Log, settings: Settings): Evidence {
  const { data, followUp, narrowed } = atHorizon(log, settings.horizon, settings.discount);
  const kept = (): Int32Array => narrowed({ rules: [], keyOfRow: indices(log.episodes.state.length) }).keyOfRow;
  const { policies, baseline } = evidence;
  return {
    ...evidence,
    data,
    followUp,
    followedTo: (horizon) => followedTo(evidence, log, { ...settings, horizon }),
    groups: groupsAmong(evidence.groups, data.episodes, kept),
    policies: policies.map(narrowed),
    baseline: baseline && narrowed(baseline),
    scale: scaleOf(data),
  };
}

function scaleOf(data: Log | Table): number {
  return largestSize('model' in data ? rewardRange(data.model) : data.episodes.reward);
}
