// Worlds for groups, ratios and curves. Each says what an episode can expect, given its first row.
import { range, sum } from 'd3-array';

import type { Analysis } from '../../src/index.js';
import { decisions, type Draws, episodesOf, logistic, type LogRow } from './draws.js';

export interface QuestionWorld {
  readonly name: string;
  /** By default, `always 1` against `always 0` at Γ = 1. */
  readonly analysis: Partial<Analysis>;
  readonly episodes: number;
  readonly logs?: number;
  log(draw: Draws, episodes: number): LogRow[];
  /** Whether a first row satisfies the analysis's `among`. */
  isAmong?(first: LogRow): boolean;
  /** The mean return up to a horizon, if one action is always taken. */
  value(first: Record<string, number>, action: number, horizon: number): number;
}

const WARD_SHARES = [8, 5, 4, 2, 1];

/** Three steps, at which a frail patient may die. Frailty comes and goes, and treatment halves the risk in ward 0 alone. */
function wards(name: string, analysis: Partial<Analysis>, isAmong?: QuestionWorld['isAmong']): QuestionWorld {
  const risk = (ward: number, frail: number, action: number): number =>
    (0.08 + 0.17 * frail) / (ward === 0 && action ? 2 : 1);
  const value = (ward: number, frail: number, action: number, steps: number): number => {
    if (steps === 0) return 0;
    const later = 0.7 * value(ward, frail, action, steps - 1) + 0.3 * value(ward, 1 - frail, action, steps - 1);
    return risk(ward, frail, action) + (1 - risk(ward, frail, action)) * later;
  };
  return {
    name,
    analysis: { state: 'ward,frail', terminal: 'done', horizon: [1, 2, 3], fit: 'tables', ...analysis },
    episodes: 1000,
    logs: 400,
    isAmong,
    log: (draw, count) =>
      episodesOf(count, 3, () => {
        const ward = draw.pick([3, 2, 1]);
        let frail = draw.coin(0.4);
        return (step) => {
          frail ^= step && draw.coin(0.3);
          const action = draw.coin(0.3 + 0.35 * frail);
          const reward = draw.coin(risk(ward, frail, action));
          return { ward, frail, action, reward, done: +(reward === 1 || step === 2) };
        };
      }),
    value: ({ ward, frail }, action, horizon) => value(ward, frail, action, horizon),
  };
}

/** A level x drifts back to 0, and each action lifts it. The reward is x, and an effect of the action in ward 1. */
function drifting(name: string, episodes: number, steps: number, analysis: Partial<Analysis>): QuestionWorld {
  return {
    name,
    analysis: { covariates: 'x,ward', episodeEnd: 'terminal', by: 'ward', among: 'x > -0.5', ...analysis },
    episodes,
    isAmong: ({ x }) => Number(x) > -0.5,
    log: (draw, count) =>
      episodesOf(count, steps, () => {
        const ward = draw.coin(0.4);
        let next = draw.normal();
        return () => {
          const [x, action] = [next, draw.coin(logistic(0.7 * next))];
          next = 0.5 * x + 0.2 * action + 0.8 * draw.normal();
          return { x, ward, action, reward: x + 0.5 * action * ward + draw.normal() };
        };
      }),
    value: ({ x, ward }, action, horizon) =>
      sum(range(horizon), (step) => x * 0.5 ** step + 0.4 * action * (1 - 0.5 ** step) + 0.5 * action * ward),
  };
}

/** The action does nothing, and the outcome itself sways it by exactly Γ = 1.5, so the truth lies on the bound. */
function swayed(name: string, analysis: Partial<Analysis>, isAmong?: QuestionWorld['isAmong']): QuestionWorld {
  const risk = (ward: number, action: number): number => (0.15 + 0.05 * ward) * (action ? 1.5 : 1);
  return {
    name,
    analysis: { gamma: 1.5, by: 'ward', ...analysis },
    episodes: 800,
    isAmong,
    log: (draw, count) =>
      decisions(count, () => {
        const ward = draw.pick([3, 2, 1]);
        const action = draw.coin(0.3 + 0.15 * ward);
        return { ward, action, reward: draw.coin(risk(ward, action)) };
      }),
    value: ({ ward, action }) => risk(ward, action),
  };
}

const isTreated = ({ action }: LogRow): boolean => action === 1;
const hazard = (x: number, action: number): number => 0.03 * Math.exp(0.5 * x - 0.5 * action);

export const QUESTION_WORLDS: readonly QuestionWorld[] = [
  wards('Tables, three steps', { by: 'ward', among: 'frail == 1' }, ({ frail }) => frail === 1),
  wards('Tables, among the treated', { by: 'ward', among: 'action == 1' }, isTreated),
  { ...swayed('Tables, on the bound', { state: 'ward', among: 'action == 1' }, isTreated), logs: 400 },
  {
    name: 'Tables, rare events',
    analysis: { state: 'ward', by: 'ward' },
    episodes: 400,
    logs: 400,
    log: (draw, count) =>
      decisions(count, () => {
        const [ward, action] = [draw.coin(0.3), draw.coin(0.3)];
        return { ward, action, reward: draw.coin(action ? 0.04 : 0.02) };
      }),
    value: (_, action) => (action ? 0.04 : 0.02),
  },
  {
    name: 'Tables, 25 clusters',
    analysis: { state: 'ward', by: 'ward', cluster: 'site' },
    episodes: 1000,
    logs: 400,
    log: (draw, count) =>
      range(count / 40).flatMap((site) => {
        const effects = WARD_SHARES.map(() => 0.5 + draw.uniform());
        return decisions(40, () => {
          const [ward, action] = [draw.pick(WARD_SHARES), draw.coin(0.5)];
          return { site, ward, action, reward: (1 + action * effects[ward]) * 2 * draw.uniform() };
        });
      }),
    value: (_, action) => 1 + action,
  },
  {
    name: 'Tables, groups of four clusters',
    analysis: { state: 'ward', by: 'ward', cluster: 'site' },
    episodes: 600,
    logs: 400,
    log: (draw, count) =>
      range(count / 50).flatMap((site) => {
        const effect = 0.2 + 1.6 * draw.uniform();
        return decisions(50, () => {
          const action = draw.coin(0.5);
          return { site, ward: site % 3, action, reward: (1 + action * effect) * (0.5 + draw.uniform()) };
        });
      }),
    value: (_, action) => 1 + action,
  },
  {
    name: 'Regression, five groups alike',
    analysis: { covariates: 'x', by: 'ward' },
    episodes: 800,
    log: (draw, count) =>
      decisions(count, () => {
        const [ward, x] = [draw.pick(WARD_SHARES), draw.normal()];
        const action = draw.coin(logistic(0.8 * x + 0.4 * ward - 0.6));
        return { ward, x, action, reward: draw.coin(logistic(x - 1)) };
      }),
    value: ({ x }) => logistic(x - 1),
  },
  {
    name: 'Regression, only the treated overlap',
    analysis: { covariates: 'x', among: 'action == 1', by: 'ward' },
    episodes: 800,
    isAmong: isTreated,
    log: (draw, count) =>
      decisions(count, () => {
        const [ward, x] = [draw.coin(0.4), draw.normal()];
        const action = draw.coin(x < -0.3 ? 0 : 0.6 * logistic(x));
        return { ward, x, action, reward: x * x + action * (x + ward) + draw.normal() };
      }),
    value: ({ x, ward }, action) => x * x + action * (x + ward),
  },
  swayed('Regression, on the bound', { covariates: 'ward', among: 'ward < 2' }, ({ ward }) => ward !== 2),
  {
    name: 'Regression, follow-up times',
    analysis: { covariates: 'x', stop: 'time', terminal: 'reward', horizon: [6, 24] },
    episodes: 500,
    log: (draw, count) =>
      decisions(count, () => {
        const x = draw.normal();
        const action = draw.coin(logistic(0.7 * x));
        const [event, loss] = [hazard(x, action), 0.015].map((rate) => -Math.log(1 - draw.uniform()) / rate);
        return { x, action, time: Math.min(event, loss), reward: +(event < loss) };
      }),
    value: ({ x }, action, horizon) => 1 - Math.exp(-horizon * hazard(x, action)),
  },
  drifting('Regression, two steps', 500, 2, { fit: 'regression', horizon: [1, 2] }),
  drifting('Pooled, eight steps', 150, 8, { fit: 'pooled', horizon: [3, 8] }),
];
