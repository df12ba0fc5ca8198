// What `improve` writes, with its defaults, over many logs from worlds whose best rule is known.
import { max, mean, min, range } from 'd3-array';

import { improve } from '../../src/index.js';
import { leavesOf } from '../../src/inference/learned-rule.js';
import { HELD_OUT_RULE_WORLDS } from './held-out-worlds.js';
import { logOf, type RuleWorld, trueGains } from './world.js';
import { DEVELOPMENT_WORLDS } from './worlds.js';

export interface RuleFigures {
  readonly world: string;
  /** Whether it was written after the method was final. */
  readonly heldOut: boolean;
  readonly episodes: number;
  readonly steps: number;
  readonly gamma: number;
  readonly logs: number;
  /** The shares of logs with a candidate, with one certified, and with one certified that truly gains nothing. */
  readonly proposed: number;
  readonly certified: number;
  readonly falselyCertified: number;
  /** That of the world's best rule, or of any rule learned that did better in the simulation. */
  readonly bestGain?: number;
  /** The true gain of the policy written, over the best rule's: its mean, and its least. "As logged" counts as 0. */
  readonly reached?: number;
  readonly leastReached?: number;
  /** The candidate's mean number of conditions. */
  readonly conditions: number;
}

interface Outcome {
  readonly certified: boolean;
  /** The policy written, and the candidate. */
  readonly policy: string;
  readonly text: string;
  readonly conditions: number;
}

async function improveWorld(world: RuleWorld, log: number): Promise<Outcome> {
  const options = { log: logOf(world, log), gamma: 1, ...world.options };
  const { policy, certified, rule } = await improve(options, { workers: 1, brief: true, summaryOnly: true });
  return { certified, policy: policy.trim(), text: rule!.text, conditions: leavesOf(rule!.tree).length - 1 };
}

function ruleFigures(world: RuleWorld, outcomes: readonly Outcome[]): RuleFigures {
  const { name, episodes, steps = 1, options, best } = world;
  const gainOf = trueGains(world);
  const results = outcomes.map((own) => ({ ...own, gain: best === undefined ? 0 : gainOf(own.policy) }));
  const bestGain = best === undefined ? undefined : max([gainOf(best), ...results.map(({ gain }) => gain)]);
  return {
    world: name,
    heldOut: HELD_OUT_RULE_WORLDS.includes(world),
    episodes,
    steps,
    gamma: Number(options.gamma ?? 1),
    logs: results.length,
    proposed: mean(results, ({ text }) => +(text !== 'as logged'))!,
    certified: mean(results, ({ certified }) => +certified)!,
    falselyCertified: mean(results, ({ certified, gain }) => +(certified && gain <= 0))!,
    bestGain,
    reached: bestGain && mean(results, ({ gain }) => gain)! / bestGain,
    leastReached: bestGain && min(results, ({ gain }) => gain)! / bestGain,
    conditions: mean(results, ({ conditions }) => conditions)!,
  };
}

export async function* rulesStudy(only: RegExp): AsyncGenerator<RuleFigures> {
  for (const world of [...DEVELOPMENT_WORLDS, ...HELD_OUT_RULE_WORLDS]) {
    if (!only.test(world.name)) continue;
    const outcomes = [];
    for (const log of range(world.logs)) outcomes.push(await improveWorld(world, log));
    yield ruleFigures(world, outcomes);
  }
}
