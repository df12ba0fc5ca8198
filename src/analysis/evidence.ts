import type { FollowUp } from '../inference/evaluation.js';
import { type Log, logFromRows, readLog } from '../input/log.js';
import { type LogOptions, logOptionsSchema } from '../input/options.js';
import { policyColumnNames } from '../input/policies/source.js';
import { applyPolicy, type PolicyDefinition, readPolicy, type ReadPolicy } from '../input/policy.js';
import { readTable, type Table } from '../input/table.js';
import type { Episodes } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { perObject, remembered } from '../model/memo.js';
import { currentPractice, type NamedPolicy } from '../model/policy.js';
import { indices } from '../model/sort.js';
import { type Model, rewardRange } from '../model/table.js';
import type { MethodRequest } from './choose-method.js';
import type { Context } from './context.js';
import { fileNamed, policySource, stoppable } from './files.js';
import { atHorizon } from './follow-up.js';
import { groupColumns, type Groups, groupsAmong, groupsAsked } from './groups.js';
import { requireWholeHorizon, type Settings } from './options.js';
import { adjustedFor, namesAddedTo } from './own-columns.js';
import { type Remembered, Session } from './session.js';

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
const groupingOf = ({ groupColumns = [] }: LogOptions): string[] => groupColumns.map(({ name }) => name);
const sourceIn = (data: Log | Table): Episodes | Model => ('model' in data ? data.model : data.episodes);

/** Reads each file once. There is one `Evidence` for each set of columns that a policy adds to the covariates. */
export async function readEvidence(
  settings: Settings,
  request: MethodRequest,
  context: Context,
  alsoRead: LogOptions['groupColumns'] = [],
): Promise<Evidence[]> {
  const sources = [...settings.policy, ...(settings.baseline === undefined ? [] : [settings.baseline])];
  const definitions: PolicyDefinition[] = [];
  for (const source of sources) definitions.push(await readPolicy(policySource(source, context)));
  const reading = Object.entries(settings).filter(([name]) => Object.hasOwn(logOptionsSchema.shape, name));
  const texts = definitions.flatMap(({ text }) => text ?? []);
  const options: LogOptions = {
    ...Object.fromEntries(reading),
    fit: request.family,
    policy: texts,
    groupColumns: [...groupColumns(settings), ...alsoRead],
    ...(settings.stop && { horizon: settings.horizon }),
  };
  const { data: whole, asBefore } = await readData(settings, request, options, context);
  if (!('followUpTimes' in whole)) requireWholeHorizon(settings);

  const scale = largest('model' in whole ? rewardRange(whole.model) : whole.episodes.reward);
  if (scale > LIMITS.reward) {
    throw new InputError(
      `A reward is larger in size than the limit of ${LIMITS.reward}. Correct it, or list it in --missing-values if it is a code.`,
    );
  }
  const hashes = new Map<string, string>();
  if ('model' in whole) hashes.set(settings.table!, whole.sha256).set(settings.initial!, whole.initialSha256);
  else if (typeof settings.log === 'string') hashes.set(settings.log, whole.sha256);

  const names = distinctNames(definitions);
  const applied = async (at: number, data: Log | Table): Promise<ReadPolicy> => {
    const policy = { ...(await applyPolicy(definitions[at], data, options)), name: names[at] };
    if (policy.sha256) hashes.set(sources[at], policy.sha256);
    return remembered(
      policiesOn(sourceIn(data)),
      JSON.stringify([names[at], sources[at], policy.sha256]),
      () => policy,
    );
  };
  const count = settings.policy.length;
  const textsFor = (at: number): string[] => [at, count].flatMap((own) => definitions.at(own)?.text ?? []);
  const renewed = (log: Log): Log => withEpisodes(log)(asBefore(log.episodes));
  const everyPolicy: ReadPolicy[] = [];
  const policiesByData = new Map<Log | Table, ReadPolicy[]>(count === 0 ? [[whole, []]] : []);
  for (let at = 0; at < count; at++) {
    const data = 'model' in whole ? whole : renewed(adjustedFor(whole, textsFor(at), groupingOf(options)));
    everyPolicy.push(await applied(at, data));
    remembered(policiesByData, data, () => []).push(everyPolicy[at]);
  }

  const evidence: Evidence[] = [];
  for (const [data, policies] of policiesByData) {
    const baseline = settings.baseline === undefined ? undefined : await applied(count, data);
    const groups = groupsAsked(data, settings, options);
    const all = { data, groups, policies, baseline, practice: practiceIn(sourceIn(data)), everyPolicy, hashes, scale };
    evidence.push('followUpTimes' in data ? followedTo(all, data, settings) : all);
  }
  return evidence;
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
    scale: largest(data.episodes.reward),
  };
}

/** Files in different folders may share a name, and results are told apart by it. */
function distinctNames(definitions: readonly PolicyDefinition[]): string[] {
  const names = new Set<string>();
  for (const { name } of definitions) {
    let distinct = name;
    for (let copy = 2; names.has(distinct); copy++) distinct = `${name} (${copy})`;
    names.add(distinct);
  }
  return [...names];
}

async function readData(
  { log, table, initial, horizon }: Settings,
  request: MethodRequest,
  options: LogOptions,
  context: Context,
): Promise<Remembered<Log | Table>> {
  // Rows can change between calls, so they are always read again.
  if (typeof log === 'object') {
    return { data: await logFromRows(log, options, context.platform.createHash?.()), asBefore: (own) => own };
  }
  if (table !== undefined && initial === undefined) {
    throw new InputError('--table needs --initial, a file of state and weight saying where episodes start.');
  }
  if (table !== undefined && horizon === undefined && !request.methodOf('tables').perStep) {
    throw new InputError('--table needs --horizon, since a table has no episodes to take it from.');
  }
  const { session = new Session(), signal } = context.options;
  const files = (table === undefined ? [log!] : [table, initial!]).map((name) => fileNamed(name, context));
  const [first, second] = files.map((file) => stoppable(file, signal));
  const texts = options.policy!;
  // For tables, a policy's column joins the state.
  const inState = options.fit === 'tables' ? texts.flatMap(policyColumnNames) : [];
  return session.dataOf<Log | Table>({
    files,
    rows: JSON.stringify([files.length, { ...options, policy: inState, groupColumns: undefined }]),
    columns: (data) => JSON.stringify(namesAddedTo(data, texts, groupingOf(options))),
    read: () => (table === undefined ? readLog(first, options) : readTable(first, second, options)),
  });
}

function largest(values: ArrayLike<number>): number {
  let size = 0;
  for (let index = 0; index < values.length; index++) size = Math.max(size, Math.abs(values[index]));
  return size;
}
