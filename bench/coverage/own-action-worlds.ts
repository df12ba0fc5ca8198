// Questions about the row's own action, and gains of policies that often agree, at Γ above 1.
import { range } from 'd3-array';

import type { Analysis } from '../../src/index.js';
import { distributions } from '../../src/model/distributions.js';
import { decisions, type Draws, episodesOf, type GainWorld, logistic } from './draws.js';

export interface BoundedWorld extends Omit<GainWorld, 'gain'> {
  /** The gain's, on infinite data. */
  readonly bounds: readonly [lower: number, upper: number];
}

const GAMMA = 1.5;

/** How far a hidden factor can move the mean of standard normal noise, among rows that took another action. */
function normalShift(gamma: number): number {
  const pivot = distributions.normal.inv(1 / (1 + gamma), 0, 1);
  return ((gamma - 1 / gamma) * Math.exp(-(pivot ** 2) / 2)) / Math.sqrt(2 * Math.PI);
}

/** Nobody with x under −0.5 is treated, so only the treated have overlap. Treating adds 1. */
const treated: BoundedWorld = {
  name: 'among the treated, one decision',
  analysis: { action: 'a', covariates: 'x', policy: 'always 1', baseline: 'always 0', among: 'a == 1', gamma: GAMMA },
  bounds: [1 - normalShift(GAMMA), 1 + normalShift(GAMMA)],
  log: (draw) =>
    decisions(800, () => {
      const x = draw.normal();
      const a = x < -0.5 ? 0 : draw.coin(logistic(x - 0.5));
      return { x, a, reward: x + 0.3 * x * x + a + draw.normal() };
    }),
};

/** Each level adds 0.5. By symmetry in x the two end levels are as common, and the middle one's share is worked out. */
function oneDoseMore(): BoundedWorld {
  const odds = (x: number): number[] => [Math.exp(-0.5 * x), 1, Math.exp(0.5 * x)];
  const grid = range(-1 + 1e-4, 1, 2e-4);
  const middle = grid.reduce((sum, x) => sum + 1 / odds(x).reduce((a, b) => a + b), 0) / grid.length;
  const [moved, shift] = [(1 + middle) / 2, normalShift(GAMMA ** 2)];
  return {
    name: 'shift, one decision',
    analysis: { action: 'a', covariates: 'x', policy: 'shift +1', gamma: GAMMA },
    bounds: [moved * (0.5 - shift), moved * (0.5 + shift)],
    log: (draw) =>
      decisions(800, () => {
        const x = 2 * draw.uniform() - 1;
        const a = draw.pick(odds(x));
        return { x, a, reward: 2 * x + 0.5 * a + draw.normal() };
      }),
  };
}

// A chain of five levels and three doses. A higher dose costs more, and tends to lower the level.
export const [LEVELS, DOSES, STEPS] = [5, 3, 3];
const normalised = (odds: number[]): number[] => odds.map((own) => own / odds.reduce((a, b) => a + b));
export const doseChances = (level: number): number[] =>
  normalised(range(DOSES).map((dose) => Math.exp(0.2 * (level - 2) * dose)));
export const nextChances = (level: number, dose: number): number[] =>
  normalised(range(LEVELS).map((next) => Math.exp(-0.5 * (next - level + 0.6 * (dose - 1)) ** 2)));
export const rewardOf = (dose: number, next: number): number => -next - 0.25 * dose;

export const chainLog = (count: number) => (draw: Draws) =>
  episodesOf(count, STEPS + 1, () => {
    let level = Math.floor(LEVELS * draw.uniform());
    return () => {
      const [state, dose] = [level, draw.pick(doseChances(level))];
      level = draw.pick(nextChances(state, dose));
      return { state, dose, reward: rewardOf(dose, level), next_state: level };
    };
  });

/** `bounds` are the lasting ones on infinite data, which test/methods/own-action.test.ts works out again. */
export const CHAIN_QUESTIONS: Record<string, Pick<BoundedWorld, 'analysis' | 'bounds'>> = {
  shift: { analysis: { policy: 'shift +1' }, bounds: [-1.2441, 2.6345] },
  paired: {
    analysis: { policy: '2 if state >= 3 else 1', baseline: '2 if state >= 4 else 1' },
    bounds: [-0.4651, 1.214],
  },
  among: { analysis: { policy: 'always 0', among: 'dose >= 1' }, bounds: [-3.1926, 0.4292] },
};

export const CHAIN = { action: 'dose', horizon: STEPS, gamma: GAMMA } as const;

const chainsBy = (fit: Analysis['fit']): BoundedWorld[] =>
  Object.entries(CHAIN_QUESTIONS).map(([question, { analysis, bounds }]) => ({
    name: `${question}, three steps, ${fit}`,
    analysis: { ...CHAIN, ...analysis, fit },
    bounds,
    log: chainLog(500),
  }));

export const OWN_ACTION_WORLDS: readonly BoundedWorld[] = [
  ...chainsBy('tables'),
  treated,
  oneDoseMore(),
  ...chainsBy('pooled'),
  ...chainsBy('regression'),
];
