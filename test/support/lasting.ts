import { tabulated } from '../../src/environments/mdp.js';
import { lastingBound } from '../../src/methods/lasting/bound.js';
import { CENSORED, END } from '../../src/model/episodes.js';
import { AS_LOGGED, decisionRule } from '../../src/model/policy.js';
import { distribution, episodesOf, integer } from './models.js';

export const SIDES = ['lower', 'upper'] as const;

export const lastingBounds = (model, question) =>
  SIDES.map((side) => lastingBound(model, { delta: Infinity, ...question, side }).value);

export const pick = (random, options) => options[integer(random, 0, options.length - 1)];

/** A random walk whose rewards are `pay(next state, action)`. Each step ends it with chance `ending`. */
export function randomLog(
  random,
  { episodes = 60, states = 3, actions = 2, steps = 3, ending = 0.15, censoring = 0, pay },
) {
  return episodesOf(
    tabulated(episodes, () => {
      const rows = [];
      for (let state = integer(random, 0, states - 1); state >= 0 && rows.length < steps; state = rows.at(-1)[3]) {
        const action = Math.min(integer(random, 0, actions - 1), integer(random, 0, actions));
        const next = (state + action + integer(random, 0, 1)) % states;
        const luck = random.double();
        rows.push([
          state,
          action,
          pay(next, action),
          luck < ending ? END : luck < ending + censoring ? CENSORED : next,
        ]);
      }
      return rows;
    }),
  );
}

/** Mixes actions and "as logged", by a rule that changes with the step. */
export function randomPolicy(random, { stateCount, actionCount }, steps = 2) {
  const options = [AS_LOGGED, ...tabulated(actionCount, (action) => action)];
  const choices = () =>
    random.double() < 0.5
      ? [[pick(random, options), 1] as const]
      : distribution(random, options.length).map((share, at) => [options[at], share] as const);
  return { rules: tabulated(steps, () => decisionRule(stateCount, choices)) };
}
