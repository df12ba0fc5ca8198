// The worlds that the method was developed on.
import { asColumns, columnNames, logistic } from '../coverage/draws.js';
import { hiddenBehind, once, type RuleWorld } from './world.js';

const ONE = { episodes: 6000, logs: 40 };
const SEVERAL = { episodes: 6000, logs: 20, steps: 5 };
const NOTHING = { episodes: 2000, logs: 100 };

/** z is a patient's health, which treatment lifts at a cost. */
function health(payoff: (z: number, action: number, draws: number[]) => object): RuleWorld['start'] {
  return (draw, act) => () => {
    let z = draw.normal();
    return () => {
      const seen = { z, ...asColumns(draw.normals(3)) };
      const action = Number(act(seen, draw.coin(logistic(0.2 - z))));
      const row = { ...seen, action, ...payoff(z, action, [draw.normal(), draw.uniform()]) };
      z = 0.7 * z + 0.5 * action - 0.25 + 0.6 * draw.normal();
      return row;
    };
  };
}

export const DEVELOPMENT_WORLDS: readonly RuleWorld[] = [
  {
    name: 'The young benefit, and the sick are treated',
    ...ONE,
    options: { covariates: 'age,sick,ward' },
    best: '1 if age < 50 else 0',
    start: once((draw, act) => {
      const seen = { age: Math.round(20 + 70 * draw.uniform()), sick: draw.normal(), ward: 'AB'[draw.coin(0.5)] };
      const action = Number(act(seen, draw.coin(logistic(seen.sick))));
      return { ...seen, action, reward: action * (seen.age < 50 ? 0.6 : -0.5) - seen.sick + draw.normal() };
    }),
  },
  {
    name: 'An effect that fades smoothly, among ten columns',
    ...ONE,
    options: { covariates: columnNames(10) },
    best: '1 if x1 >= 0.3 else 0',
    start: once((draw, act) => {
      const x = draw.normals(10);
      const action = Number(act(asColumns(x), draw.coin(logistic(0.6 * x[1] - 0.4 * x[2]))));
      return { ...asColumns(x), action, reward: 0.5 * action * (x[0] - 0.3) + x[1] + Math.abs(x[2]) + draw.normal() };
    }),
  },
  {
    name: 'Three actions, by a category and a number',
    ...ONE,
    options: { covariates: ['site', ...columnNames(4)] },
    best: 'b if includes(["p", "r"], site) else c if x1 >= 0 else a',
    start: once((draw, act) => {
      const x = draw.normals(4);
      const seen = { site: 'pqrs'[draw.pick([1, 2, 1, 2])], ...asColumns(x) };
      const action = act(seen, 'abc'[draw.pick([1, Math.exp(0.5 * x[1]), Math.exp(-0.5 * x[0])])]);
      const isRight = action === ('pr'.includes(seen.site) ? 'b' : x[0] >= 0 ? 'c' : 'a');
      return { ...seen, action, reward: 0.5 * +isRight + x[1] + draw.normal() };
    }),
  },
  {
    name: 'A risk to lower, in one corner',
    ...ONE,
    options: { covariates: columnNames(5), minimise: true },
    best: '1 if x1 >= 0 and x2 < 0.5 else 0',
    start: once((draw, act) => {
      const x = draw.normals(5);
      const action = Number(act(asColumns(x), draw.coin(logistic(0.7 * x[2]))));
      const effect = x[0] >= 0 && x[1] < 0.5 ? -1.2 : 0.7;
      return { ...asColumns(x), action, reward: draw.coin(logistic(-0.7 + 0.6 * x[2] + action * effect)) };
    }),
  },
  {
    name: 'Five steps, with a cost now for a gain later',
    ...SEVERAL,
    options: { covariates: ['z', ...columnNames(3)], episodeEnd: 'terminal' },
    best: '1 if z < 0.5 else 0',
    start: health((z, action, [noise]) => ({
      reward: 0.5 * z - Math.sqrt(1 + z * z) - 0.1 * action + 0.3 * action * +(z < 0) + 0.5 * noise,
    })),
  },
  {
    name: 'Five steps of survival',
    ...SEVERAL,
    options: { covariates: ['z', ...columnNames(3)], terminal: 'done', episodeEnd: 'terminal', minimise: true },
    best: '1 if z < 0 else 0',
    start: health((z, action, [, luck]) => {
      const done = +(luck < logistic(-2.2 - 0.8 * z + action * (z < 0 ? -0.5 : 1.2)));
      return { reward: done, done };
    }),
  },
  {
    name: 'Five steps, and one outcome at the end',
    ...SEVERAL,
    options: { covariates: 'x1,x2', episodeEnd: 'terminal' },
    best: '1 if x1 >= 0 else 0',
    start: (draw, act) => () => {
      let owed = draw.normal();
      return (step) => {
        const x = draw.normals(2);
        const action = Number(act(asColumns(x), draw.coin(logistic(0.5 * x[1]))));
        owed += (action - 0.5) * 0.4 * Math.sign(x[0]);
        return { ...asColumns(x), action, reward: step === 4 ? owed : 0 };
      };
    },
  },
  {
    name: 'No effect, and strong recorded confounding',
    ...NOTHING,
    options: { covariates: columnNames(5) },
    start: once((draw, act) => {
      const x = draw.normals(5);
      const action = act(asColumns(x), draw.coin(logistic(x[0] + 0.5 * x[1] * x[2])));
      return { ...asColumns(x), action, reward: 2 * x[0] + x[1] * x[2] + draw.normal() };
    }),
  },
  {
    name: 'No effect, and a hidden factor at Γ = 2',
    ...NOTHING,
    options: { covariates: columnNames(3), gamma: 2 },
    start: once((draw, act) => {
      const x = draw.normals(3);
      const logged = draw.coin(logistic(0.5 * x[0]));
      // The outcome is the hidden factor itself, so the worst case is the truth.
      return { ...asColumns(x), action: act(asColumns(x), logged), reward: hiddenBehind(logged, 2, draw) };
    }),
  },
];
