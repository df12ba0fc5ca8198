// Worlds in which the action does nothing and nothing is hidden. The regression was developed on them.
import { range, sum } from 'd3-array';

import {
  asColumns,
  columnNames,
  decisions,
  type Draws,
  episodesOf,
  type GainWorld,
  logistic,
  type LogRow,
} from './draws.js';

const within = (least: number, chance: number): number => Math.max(least, Math.min(1 - least, chance));

function logged(draw: Draws, chance: number): LogRow {
  const action = draw.coin(chance);
  return { action, propensity: action ? chance : 1 - chance };
}

/** Six steps with a new x at each. Something of the x so far drives both the action and the reward. */
function remembering(name: string, driver: (past: number[]) => number): GainWorld {
  return {
    name,
    analysis: { covariates: ['x'], episodeEnd: 'terminal' },
    log: (draw) =>
      episodesOf(1000, 6, () => {
        const past: number[] = [];
        return () => {
          past.push(draw.normal());
          return { x: past.at(-1)!, action: draw.coin(logistic(driver(past))), reward: driver(past) + draw.normal() };
        };
      }),
  };
}

const unrecorded = { state: [], propensity: 'propensity' };

export const NULL_WORLDS: readonly GainWorld[] = [
  {
    name: 'Greedy',
    analysis: unrecorded,
    log: (draw) =>
      decisions(1000, () => {
        const isHigh = draw.normal() > 0;
        return { ...logged(draw, isHigh ? 0.975 : 0.025), reward: draw.coin(isHigh ? 0.4 : 0.1) };
      }),
  },
  {
    name: 'Outreach',
    analysis: unrecorded,
    log: (draw) =>
      decisions(2000, () => {
        const z = draw.normal();
        return { ...logged(draw, within(0.02, logistic(2 * z - 1))), reward: z + draw.normal() };
      }),
  },
  {
    name: 'Outreach, three steps',
    analysis: { ...unrecorded, episodeEnd: 'terminal' },
    log: (draw) =>
      episodesOf(1500, 3, () => {
        const z = draw.normal();
        return () => ({ ...logged(draw, within(0.1, logistic(z + 0.5 * draw.normal()))), reward: z + draw.normal() });
      }),
  },
  {
    name: 'Codes',
    analysis: { covariates: columnNames(60) },
    log: (draw) =>
      decisions(1000, () => {
        const flags = range(60).map(() => draw.coin(0.1));
        const m = (sum(flags) - 6) / Math.sqrt(5.4);
        return { ...asColumns(flags), action: draw.coin(logistic(m)), reward: draw.coin(logistic(m - 1)) };
      }),
  },
  {
    name: 'Levels',
    analysis: { covariates: ['x', 'level'] },
    log(draw) {
      const effects = draw.normals(200);
      return decisions(2000, () => {
        const [x, level] = [draw.normal(), Math.floor(200 * draw.uniform())];
        const action = draw.coin(logistic(effects[level] + 0.5 * x));
        return { x, level: `L${level}`, action, reward: effects[level] + x + draw.normal() };
      });
    },
  },
  {
    name: 'Survival',
    analysis: { covariates: ['x', 'z'], terminal: 'done' },
    log: (draw) =>
      episodesOf(1000, 12, () => {
        let x = draw.normal();
        const z = draw.normal();
        return (step) => {
          if (step > 0) x = 0.8 * x + 0.6 * draw.normal();
          const done = draw.coin(logistic(x + 0.5 * z - 4.5));
          return { x, z, action: draw.coin(logistic(x + 0.5 * z)), reward: done, done };
        };
      }),
  },
  {
    name: 'Rare action',
    analysis: { covariates: ['z'], episodeEnd: 'terminal' },
    log: (draw) =>
      episodesOf(100, 30, () => {
        let z = draw.normal();
        return (step) => {
          if (step > 0) z = 0.7 * z + 0.7 * draw.normal();
          return { z, action: draw.coin(logistic(0.5 * z - 2.5)), reward: z + draw.normal() };
        };
      }),
  },
  remembering('Lag', (past) => past.at(-3) ?? 0),
  remembering('Peak', (past) => Math.max(...past) - 1),
  {
    name: 'Lag on tables',
    analysis: { episodeEnd: 'terminal' },
    log: (draw) =>
      episodesOf(2000, 6, () => {
        const past: number[] = [];
        return () => {
          past.push(draw.coin(0.5));
          const chance = 0.3 + 0.4 * (past.at(-3) ?? 0.5);
          return { state: past.at(-1)!, action: draw.coin(chance), reward: draw.coin(chance) };
        };
      }),
  },
  {
    name: 'Interactions',
    analysis: { covariates: columnNames(8) },
    log: (draw) =>
      decisions(3000, () => {
        const x = draw.normals(8);
        const m = x[0] * x[1] + Math.sin(2 * x[2]) + +(x[3] > 0) * x[4];
        return { ...asColumns(x), action: draw.coin(logistic(0.8 * m)), reward: m + draw.normal() };
      }),
  },
  {
    // Kang and Schafer (2007), seen through their four transformed covariates.
    name: 'Kang and Schafer',
    analysis: { covariates: columnNames(4) },
    log: (draw) =>
      decisions(1000, () => {
        const [a, b, c, d] = draw.normals(4);
        return {
          ...asColumns([Math.exp(a / 2), b / (1 + Math.exp(a)) + 10, ((a * c) / 25 + 0.6) ** 3, (b + d + 20) ** 2]),
          action: draw.coin(logistic(-a + 0.5 * b - 0.25 * c - 0.1 * d)),
          reward: 210 + 27.4 * a + 13.7 * (b + c + d) + draw.normal(),
        };
      }),
  },
];
