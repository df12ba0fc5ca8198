// Coverage for one decision with a follow-up time, where censoring depends on what also drives the outcome.
import { mean, range, sum } from 'd3-array';
import { randomNormal } from 'd3-random';

import { type Analysis, evaluate } from '../src/index.js';
import type { Estimate } from '../src/inference/evaluation.js';
import { randomStream } from '../src/model/random.js';

export const FOLLOW_UP_COLUMNS = [
  'World',
  'Censored',
  'Risk',
  'Its bounds at Γ = 2',
  'Risk difference',
  'Its bias',
  'Its width over ideal',
  'Difference in time alive',
];

const [SUBJECTS, LOGS, GAMMA] = [1500, 100, 2];
const logistic = (x: number): number => 1 / (1 + Math.exp(-x));

interface Draw {
  uniform(): number;
  normal(): number;
  wait(rate: number): number;
}

/** A subject. Times are in horizons, and the hazard of the event is constant. */
interface Subject {
  readonly recorded: Record<string, number>;
  readonly propensity: number;
  hazard(action: number): number;
  censoring(action: number): number;
}

const WORLDS: Record<string, (draw: Draw) => Subject> = {
  'The sick leave': (draw) => {
    const [x, z] = [draw.normal(), draw.normal()];
    return {
      recorded: { x, z },
      propensity: logistic(0.7 * x),
      hazard: (action) => 0.4 * Math.exp(0.8 * x + 0.3 * z - 0.4 * action),
      censoring: (action) => draw.wait(0.35 * Math.exp(0.6 * x + 0.4 * action)),
    };
  },
  'The sick leave if treated': (draw) => {
    const [x, z] = [draw.normal(), draw.normal()];
    return {
      recorded: { x, z },
      propensity: logistic(0.5 * z),
      hazard: () => 0.4 * Math.exp(0.8 * x),
      censoring: (action) => draw.wait(0.45 * Math.exp((action ? 0.6 : -0.6) * x)),
    };
  },
  'Both extremes leave, late': (draw) => {
    const x = 4 * draw.uniform() - 2;
    return {
      recorded: { x, noise: draw.normal() },
      propensity: logistic(0.5 * x),
      hazard: (action) => (0.15 + 0.25 * x * x) * (action ? 0.7 : 1),
      censoring: () => Math.sqrt(draw.wait(0.2 + 0.35 * x * x)),
    };
  },
  '20 weak flags': (draw) => {
    const flags = range(20).map(() => +(draw.uniform() < 0.2));
    const burden = (sum(flags) - 4) / 1.8;
    return {
      recorded: Object.fromEntries(flags.map((flag, at) => [`flag${at}`, flag])),
      propensity: logistic(0.4 * burden),
      hazard: () => 0.35 * Math.exp(0.6 * burden),
      censoring: (action) => draw.wait((0.25 + 0.3 * action) * Math.exp(0.5 * burden)),
    };
  },
  'Rare event, heavy censoring': (draw) => {
    const x = draw.normal();
    return {
      recorded: { x },
      propensity: logistic(0.6 * x - 0.8),
      hazard: (action) => 0.07 * Math.exp(0.7 * x - 0.3 * action),
      censoring: () => draw.wait(0.9 * Math.exp(-0.3 * x)),
    };
  },
  'Late entrants are cut off': (draw) => {
    const [entry, x] = [draw.uniform(), draw.normal()];
    return {
      recorded: { entry, x },
      propensity: logistic(2 * entry - 1),
      hazard: () => 0.5 * Math.exp(0.6 * x - entry),
      censoring: () => 3 - 2.5 * entry,
    };
  },
  'Six states, on tables': (draw) => {
    const state = Math.floor(6 * draw.uniform());
    return {
      recorded: { state },
      propensity: 0.25 + 0.1 * state,
      hazard: (action) => (0.1 + 0.2 * state) * (action ? 0.7 : 1),
      censoring: (action) => draw.wait(0.1 + (action ? 0.25 : 0.1) * state),
    };
  },
};

function drawing(...seed: (string | number)[]): Draw {
  const random = randomStream(seed);
  const uniform = (): number => random.double();
  return { uniform, normal: randomNormal.source(uniform)(), wait: (rate) => -Math.log(1 - uniform()) / rate };
}

/** Each subject's own risk is known exactly, and so is the most that a hidden factor could do to it. */
function truthOf(world: (draw: Draw) => Subject): Record<'risk' | 'lower' | 'upper' | 'difference' | 'time', number> {
  const draw = drawing('truth');
  const subjects = range(400_000).map(() => world(draw));
  const risk = (subject: Subject, action = 1): number => 1 - Math.exp(-subject.hazard(action));
  const tilted = (chance: number, propensity: number): number =>
    propensity * chance + (1 - propensity) * Math.min(GAMMA * chance, 1 - (1 - chance) / GAMMA);
  return {
    risk: mean(subjects, (own) => risk(own))!,
    lower: 1 - mean(subjects, (own) => tilted(1 - risk(own), own.propensity))!,
    upper: mean(subjects, (own) => tilted(risk(own), own.propensity))!,
    difference: mean(subjects, (own) => risk(own) - risk(own, 0))!,
    time: mean(subjects, (own) => risk(own) / own.hazard(1) - risk(own, 0) / own.hazard(0))!,
  };
}

export async function* followUpCoverage(only: RegExp): AsyncGenerator<string[]> {
  for (const [name, world] of Object.entries(WORLDS).filter(([own]) => only.test(own))) {
    const truth = truthOf(world);
    const runs = [];
    for (const seed of range(LOGS)) {
      const draw = drawing(name, seed);
      const log = range(SUBJECTS).map(() => {
        const subject = world(draw);
        const action = +(draw.uniform() < subject.propensity);
        const [death, exit] = [draw.wait(subject.hazard(action)), subject.censoring(action)];
        return { ...subject.recorded, action, time: Math.min(death, exit), event: +(death <= exit) };
      });
      const study = { log, covariates: '*', stop: 'time', terminal: 'event', horizon: 1 };
      const ask = (question: Partial<Analysis>): ReturnType<typeof evaluate> =>
        evaluate({ ...study, policy: 'always 1', baseline: 'always 0', ...question }, { workers: 1, brief: true });
      const { bounds, followUp } = await ask({ reward: 'event', minimise: true, gamma: [1, GAMMA] });
      const [alive] = (await ask({ reward: '1', rewardTiming: 'step', gamma: 1 })).bounds;
      runs.push({ nominal: bounds[0], tilted: bounds[1], alive, censored: followUp!.censored / SUBJECTS });
    }
    const held = (estimates: Estimate[], lower: number, upper = lower): string =>
      String(estimates.filter(({ ciLower, ciUpper }) => ciLower! <= lower && upper <= ciUpper!).length);
    const gains = runs.map(({ nominal }) => nominal.gain);
    const errors = gains.map(({ lower, upper }) => (lower + upper) / 2 - truth.difference);
    const ideal = 2 * 1.96 * Math.sqrt(mean(errors, (error) => (error - mean(errors)!) ** 2)!);
    yield [
      name,
      `${Math.round(100 * mean(runs, (run) => run.censored)!)}%`,
      held(
        runs.map((run) => run.nominal),
        truth.risk,
      ),
      held(
        runs.map((run) => run.tilted),
        truth.lower,
        truth.upper,
      ),
      held(gains, truth.difference),
      mean(errors)!.toFixed(3),
      (mean(gains, ({ ciLower, ciUpper }) => ciUpper! - ciLower!)! / ideal).toFixed(2),
      held(
        runs.map((run) => run.alive.gain),
        truth.time,
      ),
    ];
  }
}
