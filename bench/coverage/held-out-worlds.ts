// Worlds that the regression was not developed or tuned on.
import { mean, range, sum } from 'd3-array';

import { distributions } from '../../src/model/distributions.js';
import { asColumns, columnNames, decisions, episodesOf, type GainWorld, logistic } from './draws.js';

const withOdds = (chance: number, factor: number): number => (factor * chance) / (factor * chance + 1 - chance);

export const HELD_OUT_WORLDS: readonly GainWorld[] = [
  {
    // The sick and the treated leave more often.
    name: 'Drop-out',
    analysis: { covariates: ['x', 'age'], terminal: 'done' },
    gain: 3 * 0.3,
    log: (draw) =>
      episodesOf(1000, 3, () => {
        const age = draw.normal();
        let x = draw.normal();
        return (step) => {
          if (step > 0) x = 0.6 * x + 0.8 * draw.normal();
          const action = draw.coin(logistic(0.7 * x - 0.4 * age));
          const dropped = draw.coin(logistic(x + 0.5 * action - 2));
          const reward = 0.3 * action - x - 0.3 * age * age + draw.normal();
          return { x, age, action, reward, dropped, done: +(step === 2) };
        };
      }),
  },
  {
    // A group that is a fifth of the people, and the only one that gains, is half the sample. It is not a covariate.
    name: 'Survey',
    analysis: { covariates: ['x', 'z'], weight: 'weight' },
    gain: 0.2 * 2,
    log: (draw) =>
      decisions(1500, () => {
        const [x, z, group] = [draw.normal(), draw.normal(), draw.coin(0.5)];
        const action = draw.coin(logistic(0.8 * x - 0.5 * Math.abs(z)));
        return { x, z, action, weight: group ? 1 : 4, reward: 2 * group * action + x - Math.abs(z) + draw.normal() };
      }),
  },
  {
    // Each of 40 clinics has its own level and its own effect. Its funding sways both the action and the outcome.
    name: 'Clinics',
    analysis: { covariates: ['x', 'funding'], cluster: 'clinic' },
    log: (draw) =>
      range(40).flatMap((clinic) => {
        const [funding, level, effect] = draw.normals(3);
        return decisions(10 + 10 * (clinic % 6), () => {
          const x = draw.normal();
          const action = draw.coin(logistic(0.7 * funding + 0.5 * x));
          const reward = funding + x + 0.5 * level + 0.4 * effect * action + draw.normal();
          return { clinic: `C${clinic}`, funding, x, action, reward };
        });
      }),
  },
  {
    name: 'Twelve actions',
    analysis: { covariates: ['x', 'z'], baseline: 'always 7' },
    log: (draw) =>
      decisions(2000, () => {
        const [x, z] = draw.normals(2);
        const odds = range(12).map((a) => Math.exp(0.7 * (x * Math.cos(a / 2) + z * Math.sin(a / 2))));
        return { x, z, action: draw.pick(odds), reward: x + Math.max(0, z) + draw.normal() };
      }),
  },
  {
    // Each unit of dose adds 0.4 to the next x, which halves at each step. A lottery's mean dose is 1.
    name: 'Lottery',
    analysis: { covariates: ['x'], episodeEnd: 'terminal', policy: 'uniform' },
    gain: 0.4 + (0.4 + 0.2),
    log: (draw) =>
      episodesOf(800, 3, () => {
        let next = draw.normal();
        return () => {
          const x = next;
          const action = draw.pick([Math.exp(0.6 * x), 1, Math.exp(-0.6 * x)]);
          next = 0.5 * x + 0.4 * action + 0.8 * draw.normal();
          return { x, action, reward: x + draw.normal() };
        };
      }),
  },
  {
    // The hidden factor is the outcome's own noise, and moves the odds by all of Γ, so the truth lies on the bound.
    name: 'Hidden factor at its worst',
    analysis: { covariates: ['x', 'z'], gamma: 2 },
    log: (draw) =>
      decisions(1500, () => {
        const [x, z, noise] = draw.normals(3);
        const usual = logistic(0.6 * x - 0.3);
        const [high, low] = [withOdds(usual, 2), withOdds(usual, 1 / 2)];
        const isHigh = distributions.normal.cdf(-noise, 0, 1) < (usual - low) / (high - low);
        return { x, z, action: draw.coin(isHigh ? high : low), reward: x + (1 + 0.5 * Math.tanh(z)) * noise };
      }),
  },
  {
    // Whatever the record says of u, the odds given the record lie between those of its two values.
    name: 'Lasting hidden factor',
    analysis: { covariates: ['x'], episodeEnd: 'terminal', gamma: 1.5 },
    log: (draw) =>
      episodesOf(600, 3, () => {
        const u = draw.coin(0.5);
        return () => {
          const x = draw.normal();
          return { x, action: draw.coin(withOdds(logistic(0.5 * x), u ? 1.5 : 1)), reward: x + 2 * u + draw.normal() };
        };
      }),
  },
  {
    // A test is ordered for the sick, so its absence says something too.
    name: 'Costs and blanks',
    analysis: { covariates: ['test', 'income'] },
    log: (draw) =>
      decisions(1500, () => {
        const [income, test] = [Math.exp(draw.normal()), draw.coin(0.6) ? draw.normal() : undefined];
        const need = (test ?? -1) * 0.6 - 0.4 * Math.log(income);
        const action = draw.coin(logistic(need));
        return { test: test ?? '', income, action, reward: -Math.exp(need + 0.8 * draw.normal()) };
      }),
  },
  {
    name: 'Rare harm',
    analysis: { covariates: columnNames(10) },
    log: (draw) =>
      decisions(3000, () => {
        const frailty = draw.normal();
        const x = draw.normals(10).map((own) => 0.6 * frailty + 0.8 * own);
        const score = sum(x) / 6;
        return { ...asColumns(x), action: draw.coin(logistic(score - 1)), reward: draw.coin(logistic(score - 4)) };
      }),
  },
  {
    name: 'Average so far',
    analysis: { covariates: ['x'], episodeEnd: 'terminal' },
    log: (draw) =>
      episodesOf(600, 4, () => {
        const past: number[] = [];
        return () => {
          past.push(draw.normal());
          const burden = 1.5 * mean(past)!;
          return {
            x: past.at(-1)!,
            action: draw.coin(logistic(burden)),
            reward: Math.tanh(burden) + 0.5 * draw.normal(),
          };
        };
      }),
  },
];
