// Worlds written after the method was final. It has not been changed to suit them.
import { asColumns, columnNames, logistic } from '../coverage/draws.js';
import { hiddenBehind, once, type RuleWorld } from './world.js';

const ONE = { episodes: 6000, logs: 40 };
const SEVERAL = { episodes: 6000, logs: 20 };
const NOTHING = { episodes: 1500, logs: 100 };

export const HELD_OUT_RULE_WORLDS: readonly RuleWorld[] = [
  {
    name: 'Two columns that matter only together',
    ...ONE,
    options: { covariates: columnNames(6) },
    best: '1 if x1 < 0.4 and x2 < -0.2 else 0 if x1 < 0.4 else 0 if x2 < 0.2 else 1',
    start: once((draw, act) => {
      const x = draw.normals(6);
      const action = Number(act(asColumns(x), draw.coin(logistic(0.8 * x[2] + 0.3 * x[0]))));
      const helps = x[0] < 0.4 ? x[1] < -0.2 : x[1] >= 0.2;
      const noise = (0.5 + 0.5 * Math.abs(x[3])) * draw.normal();
      return { ...asColumns(x), action, reward: action * (helps ? 0.5 : -0.5) + Math.sin(2 * x[2]) + noise };
    }),
  },
  {
    name: 'Blanks that matter, sampling weights and lost outcomes',
    ...ONE,
    options: { covariates: 'lab,age,region', weight: 'weight', truncated: 'd.reward == null' },
    best: '1 if (lab >= 3 or lab == null) else 0',
    start: once((draw, act) => {
      const [lab, isBlank, age] = [2 * Math.exp(0.6 * draw.normal()), draw.coin(0.2), 60 + 12 * draw.normal()];
      const seen = { lab: isBlank ? '' : lab, age, region: 'nsew'[draw.pick([4, 3, 2, 1])] };
      const action = Number(act(seen, draw.coin(logistic((age - 62) / 15))));
      const reward = action * (isBlank || lab >= 3 ? 0.7 : -0.4) - age / 20 + draw.normal();
      const lost = draw.coin(logistic(-2 + action + (age - 60) / 20));
      return { ...seen, weight: seen.region === 'n' ? 1 : 2.5, action, reward, lost };
    }),
  },
  {
    name: 'Five doses in 40 hospitals',
    ...ONE,
    options: { covariates: 'mass,renal,hospital', ruleOn: 'mass,renal', cluster: 'hospital' },
    best: '1 if renal < 0 and mass < 75 else 2 if renal < 0 else 3 if mass < 75 else 4',
    start: (draw, act) => {
      const habits = draw.normals(40);
      return (episode) => () => {
        const habit = habits[episode % 40];
        const seen = { mass: 75 + 14 * draw.normal(), renal: draw.normal(), hospital: `h${episode % 40}` };
        const action = Number(act(seen, draw.pick([0, 1, 2, 3, 4].map((dose) => Math.exp(0.2 * habit * dose)))));
        const right = 1 + 2 * +(seen.renal >= 0) + +(seen.mass >= 75);
        return { ...seen, action, reward: 0.7 * habit - 0.4 * Math.abs(action - right) + draw.normal() };
      };
    },
  },
  {
    name: 'Vouchers for a fifth of the customers',
    ...ONE,
    options: { covariates: 'spend,visits,x1', budget: '1=0.2' },
    best: '1 if visits < 0.2 else 0',
    start: once((draw, act) => {
      const seen = { spend: Math.exp(draw.normal()), visits: draw.uniform(), x1: draw.normal() };
      const action = Number(act(seen, draw.coin(logistic(-1.5 + 0.3 * seen.x1))));
      const reward = action * 2 * (1 - seen.visits) ** 2 + Math.log1p(seen.spend) + 0.5 * seen.x1 + draw.normal();
      return { ...seen, action, reward };
    }),
  },
  {
    name: 'Four steps of a drug whose harm builds up, with dropout',
    ...SEVERAL,
    steps: 4,
    options: { covariates: 'pain,load,x1', truncated: 'dropped', episodeEnd: 'terminal' },
    best: '1 if load < 0.6 and pain >= 0.7 else 0 if load < 0.6 else 1 if pain >= 1 else 0',
    start: (draw, act) => () => {
      let [pain, load] = [draw.normal(), 0];
      return (step) => {
        const seen = { pain, load, x1: draw.normal() };
        const action = Number(act(seen, draw.coin(logistic(0.4 * pain - 0.3 * load))));
        const reward = -Math.max(0, pain) * (1 - 0.8 * action) - 0.3 * load ** 2 - 0.1 * action + 0.7 * draw.normal();
        const dropped = draw.coin(logistic(-3 + 0.5 * pain)) * +(step < 3);
        [pain, load] = [0.6 * pain + 0.8 * draw.normal(), 0.7 * load + action];
        return { ...seen, action, reward, dropped };
      };
    },
  },
  {
    name: 'Sixty machines over 100 steps, pooled',
    episodes: 60,
    steps: 100,
    logs: 20,
    options: { covariates: 'wear,x1', episodeEnd: 'terminal', minimise: true },
    best: '1 if wear >= 2.2 else 0',
    start: (draw, act) => () => {
      let wear = 0;
      return () => {
        const seen = { wear, x1: draw.normal() };
        const action = Number(act(seen, draw.coin(logistic(0.5 * wear - 3))));
        const reward = (action ? 3 : 0.12 * wear ** 2) + 0.2 * draw.normal();
        wear = (action ? 0 : wear) + 0.6 * draw.uniform();
        return { ...seen, action, reward };
      };
    },
  },
  {
    name: 'No effect, and a hidden factor at Γ = 1.5 that drives the outcome',
    ...NOTHING,
    options: { covariates: 'x1,x2', gamma: 1.5 },
    start: once((draw, act) => {
      const x = draw.normals(2);
      const logged = draw.coin(logistic(0.6 * x[0]));
      const [action, isFit] = [Number(act(asColumns(x), logged)), hiddenBehind(logged, 1.5, draw)];
      return { ...asColumns(x), action, reward: 3 * isFit + x[1] + 0.3 * draw.normal() };
    }),
  },
  {
    name: 'No effect, in 30 sites that differ in both habit and outcome',
    ...NOTHING,
    options: { covariates: 'x1,site', cluster: 'site' },
    start: (draw, act) => {
      const sites = draw.normals(30);
      return (episode) => () => {
        const [seen, level] = [{ x1: draw.normal(), site: `s${episode % 30}` }, sites[episode % 30]];
        const action = act(seen, draw.coin(logistic(level + 0.4 * seen.x1)));
        return { ...seen, action, reward: level + Math.exp(0.5 * seen.x1 + 0.7 * draw.normal()) };
      };
    },
  },
  {
    name: 'No effect over three steps, and a prognosis that lasts, at Γ = 1.5',
    episodes: 1000,
    steps: 3,
    logs: 100,
    options: { covariates: 'x1', episodeEnd: 'terminal', gamma: 1.5 },
    start: (draw, act) => () => {
      let isWell = 0;
      return (step) => {
        const seen = { x1: draw.normal() };
        const logged = draw.coin(logistic(0.5 * seen.x1));
        // It sways only the first action, and shows only in the last reward.
        const hidden = hiddenBehind(logged, 1.5, draw);
        if (step === 0) isWell = hidden;
        return { ...seen, action: act(seen, logged), reward: step === 2 ? isWell : 0 };
      };
    },
  },
];
