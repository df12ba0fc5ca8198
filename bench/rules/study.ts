// What `improve` writes, with its defaults, over many logs from worlds whose best rule is known.
import { max, mean, min, range } from 'd3-array';

import { improve } from '../../src/index.js';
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

export async function measureRules(world: RuleWorld, logs = world.logs): Promise<RuleFigures> {
  const { name, episodes, steps = 1, options, best } = world;
  const gamma = Number(options.gamma ?? 1);
  const gainOf = trueGains(world);
  const results = [];
  for (const log of range(logs)) {
    const { policy, certified, rule } = await improve(
      { log: logOf(world, log), ...options, gamma },
      { workers: 1, brief: true, summaryOnly: true },
    );
    results.push({
      certified,
      gain: best === undefined ? 0 : gainOf(policy.trim()),
      text: rule!.text,
      tree: JSON.stringify(rule!.tree),
    });
  }
  const bestGain = best === undefined ? undefined : max([gainOf(best), ...results.map(({ gain }) => gain)]);
  return {
    world: name,
    heldOut: HELD_OUT_RULE_WORLDS.includes(world),
    episodes,
    steps,
    gamma,
    logs,
    proposed: mean(results, ({ text }) => +(text !== 'as logged'))!,
    certified: mean(results, ({ certified }) => +certified)!,
    falselyCertified: mean(results, ({ certified, gain }) => +(certified && gain <= 0))!,
    bestGain,
    reached: bestGain && mean(results, ({ gain }) => gain)! / bestGain,
    leastReached: bestGain && min(results, ({ gain }) => gain)! / bestGain,
    conditions: mean(results, ({ tree }) => tree.split('"condition"').length - 1)!,
  };
}

export async function* rulesStudy(only: RegExp): AsyncGenerator<RuleFigures> {
  for (const world of [...DEVELOPMENT_WORLDS, ...HELD_OUT_RULE_WORLDS])
    if (only.test(world.name)) yield measureRules(world);
}
