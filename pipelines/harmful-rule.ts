// One decision, in which treatment helps the young and harms the old. Those who look well are treated more often, and do
// better either way, so in the log it seems to help everybody.
import { mean, range } from 'd3-array';

import { improveOn } from '../src/analysis/improve.js';
import { Session } from '../src/analysis/session.js';
import { engineOn } from '../src/engine/engine.js';
import { logFromRows } from '../src/input/log.js';
import { applyPolicy, readPolicy } from '../src/input/policy.js';
import { AS_LOGGED, choicesAt } from '../src/model/policy.js';
import { randomStream } from '../src/model/random.js';
import { toCsv } from '../src/report/csv.js';

const AGES = range(20, 90);
const effectAt = (age: number): number => Math.max(-0.45, 1.5 - (age - 20) / 15);
const propensityAt = (age: number): number => (age < 50 ? 0.5 : 0.3);

export interface RuleAndTruth {
  readonly gamma: number;
  /** The policy that `improve` wrote. */
  readonly rule: string;
  /** The lower limit of its gain on the held-out episodes, or 0 for current practice. */
  readonly certifiedGain: number;
  readonly trueGain: number;
  /** The shares of all ages that it treats, and that it leaves as logged. */
  readonly treated: number;
  readonly asLogged: number;
}

interface World {
  readonly episodes: number;
  readonly trueGamma: number;
}

function logText({ episodes, trueGamma }: World): string {
  const random = randomStream(['harmful rule']);
  const rows = range(episodes).map(() => {
    const age = AGES[Math.floor(AGES.length * random.double())];
    const action = +(random.double() < propensityAt(age));
    // Drawn after the action, so that it moves the odds of that by exactly Γ one way or the other.
    const looksWell = +(random.double() < (action ? trueGamma : 1) / (1 + trueGamma));
    return { age, action, reward: (action * effectAt(age) + 2.4 * looksWell + random.double() - 0.5).toFixed(3) };
  });
  return toCsv(['age', 'action', 'reward'], rows);
}

/** Exactly, from the rule's choice at each age. */
async function truthOf(rule: string): Promise<Pick<RuleAndTruth, 'trueGain' | 'treated' | 'asLogged'>> {
  const rows = AGES.map((age) => ({ state: age, action: age % 2, reward: 0 }));
  const log = await logFromRows(rows, { fit: 'tables' });
  const policy = await applyPolicy(await readPolicy(rule.replaceAll('age', 'state')), log);
  const actions = Array.from(log.episodes.state, (state) => choicesAt(policy.rules[0], state)[0][0]);
  const changes = actions.map((action, at) => (action === AS_LOGGED ? 0 : action - propensityAt(AGES[at])));
  return {
    trueGain: mean(AGES, (age, at) => changes[at] * effectAt(age))!,
    treated: mean(actions, (action) => +(action === 1))!,
    asLogged: mean(actions, (action) => +(action === AS_LOGGED))!,
  };
}

/** What `improve` writes for one log at each Γ. */
export default async function rulesByGamma({
  gammas,
  ...world
}: World & { gammas: number[] }): Promise<RuleAndTruth[]> {
  const improve = improveOn({ createEngine: () => engineOn() });
  const bytes = new TextEncoder().encode(logText(world));
  const options = {
    files: [{ name: 'log.csv', bytes: () => bytes }],
    session: new Session(),
    brief: true,
    summaryOnly: true,
  };
  const rows: RuleAndTruth[] = [];
  for (const gamma of gammas) {
    const { policy, certified, evaluation } = await improve({ log: 'log.csv', covariates: 'age', gamma }, options);
    const rule = policy.trim();
    const certifiedGain = certified ? evaluation.bounds.at(-1)!.gain.ciLower! : 0;
    rows.push({ gamma, rule, certifiedGain, ...(await truthOf(rule)) });
  }
  return rows;
}
