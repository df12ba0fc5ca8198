import { type Log, logFromRows, readLog } from '../input/log.js';
import { type LogOptions, logOptionsSchema } from '../input/options.js';
import { applyPolicy, type PolicyDefinition, readPolicy, type ReadPolicy } from '../input/policy.js';
import { readTable, type Table } from '../input/table.js';
import { InputError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { rewardRange } from '../model/table.js';
import type { Wish } from './choose-method.js';
import { openFile, openPolicy } from './open-file.js';
import type { Settings } from './options.js';

/** What the user brought: a log or a table, and the policies to set against it. */
export interface Evidence {
  readonly data: Log | Table;
  readonly policies: readonly ReadPolicy[];
  /** Absent for current practice. */
  readonly baseline?: ReadPolicy;
  /** The SHA-256 of each file, by the path that was given. */
  readonly hashes: ReadonlyMap<string, string>;
  /** The size of the largest reward. */
  readonly scale: number;
}

export async function readEvidence(settings: Settings, wish: Wish): Promise<Evidence> {
  const sources = [...settings.policy, ...(settings.baseline === undefined ? [] : [settings.baseline])];
  const reading = Object.entries(settings).filter(([name]) => Object.hasOwn(logOptionsSchema.shape, name));
  const definitions: PolicyDefinition[] = [];
  for (const source of sources) definitions.push(await readPolicy(openPolicy(source)));
  const texts = definitions.flatMap(({ text }) => text ?? []);
  const options: LogOptions = { ...Object.fromEntries(reading), fit: wish.family, policy: texts };
  const hashes = new Map<string, string>();
  const data = await readData(settings, wish, options, hashes);

  const scale = 'model' in data ? largest(rewardRange(data.model)) : largest(data.episodes.reward);
  if (scale > LIMITS.reward) {
    throw new InputError(
      `A reward is larger in size than the limit of ${LIMITS.reward}. Correct it, or list it in --missing-values if it is a code.`,
    );
  }

  const policies: ReadPolicy[] = [];
  for (const [at, source] of sources.entries()) {
    const policy = await applyPolicy(definitions[at], data, options);
    if (policy.sha256) hashes.set(source, policy.sha256);
    // Files in different folders may share a name, and results are told apart by it.
    let { name } = policy;
    for (let copy = 2; policies.some((other) => other.name === name); copy++) name = `${policy.name} (${copy})`;
    policies.push({ ...policy, name });
  }
  const baseline = settings.baseline === undefined ? undefined : policies.pop();
  return { data, policies, baseline, hashes, scale };
}

async function readData(
  { log, table, initial, horizon }: Settings,
  wish: Wish,
  options: LogOptions,
  hashes: Map<string, string>,
): Promise<Log | Table> {
  if (table === undefined) {
    if (typeof log !== 'string') return logFromRows(log!, options);
    const read = await readLog(openFile(log), options);
    hashes.set(log, read.sha256);
    return read;
  }
  if (initial === undefined) {
    throw new InputError('--table needs --initial, a file of state and weight saying where episodes start.');
  }
  if (horizon === undefined && !wish.methodOf('tables').perStep) {
    throw new InputError('--table needs --horizon, since a table has no episodes to take it from.');
  }
  const read = await readTable(openFile(table), openFile(initial), options);
  hashes.set(table, read.sha256).set(initial, read.initialSha256);
  return read;
}

function largest(values: ArrayLike<number>): number {
  let size = 0;
  for (let index = 0; index < values.length; index++) size = Math.max(size, Math.abs(values[index]));
  return size;
}
