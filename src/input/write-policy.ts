import { isDeepStrictEqual } from 'node:util';

import type { Labels } from '../model/labels.js';
import { AS_LOGGED, type Choice, type DecisionRule, type Policy } from '../model/policy.js';
import { asLogLabels } from './labels.js';
import { timeColumnName } from './policy/entries.js';
import { literal } from './policy/lookup.js';
import { toCsv } from './write-csv.js';

const FOLLOW_LOG: Choice[] = [[AS_LOGGED, 1]];

/**
 * A policy file that `readPolicy` reads back. The last rule is listed for any step, where it departs from the log, and
 * each earlier step where it departs from that. A state with no choices is written as following the log.
 */
export function policyCsv({ rules }: Policy, labels: Labels): string {
  const stepName = timeColumnName(asLogLabels(labels));
  const states = [...labels.states.keys()];
  const usual = states.map((state) => choicesIn(rules.at(-1)!, state));
  const rowsFor = (step: number | '*', state: number, choices: Choice[]): Record<string, unknown>[] =>
    choices.map(([action, probability]) => ({
      [stepName]: step,
      state: literal(labels.states[state]),
      action: action === AS_LOGGED ? '*' : literal(labels.actions[action]),
      probability,
    }));
  const departures = (
    step: number | '*',
    rule: DecisionRule,
    from: (state: number) => Choice[],
  ): Record<string, unknown>[] =>
    states.flatMap((state) => {
      const choices = choicesIn(rule, state);
      return isDeepStrictEqual(choices, from(state)) ? [] : rowsFor(step, state, choices);
    });

  const timed = rules.slice(0, -1).flatMap((rule, step) => departures(step, rule, (state) => usual[state]));
  // A file whose first step is 1 could be taken to count from 1.
  const anchor = timed[0]?.[stepName] === 1 ? rowsFor(0, 0, usual[0]) : [];
  const rest = { [stepName]: '*', state: '*', action: '*', probability: 1 };
  const rows = [...anchor, ...timed, ...departures('*', rules.at(-1)!, () => FOLLOW_LOG), rest];
  const random = rows.some(({ probability }) => probability !== 1);
  return toCsv([...(timed.length > 0 ? [stepName] : []), 'state', 'action', ...(random ? ['probability'] : [])], rows);
}

function choicesIn({ stateStart, action, probability }: DecisionRule, state: number): Choice[] {
  const first = stateStart[state];
  const choices = Array.from(action.subarray(first, stateStart[state + 1]), (chosen, at): Choice => [
    chosen,
    probability[first + at],
  ]);
  return choices.length > 0 ? choices : FOLLOW_LOG;
}
