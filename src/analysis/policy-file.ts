import type { LogLabels } from '../input/episodes/labels.js';
import { ANY, literal, ownColumnName, timeColumnName } from '../input/policies/matching.js';
import { AS_LOGGED, type Choice, choicesAt, type DecisionRule, type Policy, sameChoices } from '../model/policy.js';
import { toCsv } from '../report/csv.js';

/** A step, a state and a choice, of which the first two may be `ANY`. */
type Line = readonly [step: number, state: number, ...Choice];

const FOLLOW_LOG: Choice[] = [[AS_LOGGED, 1]];

/**
 * A policy file that `readPolicy` reads back. The last rule is listed for any step, where it departs from the log, and
 * each earlier step where it departs from that. A state with no choices is written as following the log.
 */
export function policyCsv({ rules }: Policy, labels: LogLabels): string {
  const last = rules.at(-1)!;
  const states = [...labels.states.keys()];
  const usual = states.map((state) => choicesIn(last, state));
  const departures = (step: number, rule: DecisionRule, from: (state: number) => Choice[]): Line[] =>
    states.flatMap((state) => {
      const choices = choicesIn(rule, state);
      return sameChoices(choices, from(state)) ? [] : choices.map((choice): Line => [step, state, ...choice]);
    });
  const timed = rules.flatMap((rule, step) => (rule === last ? [] : departures(step, rule, (state) => usual[state])));
  // A file with no step 0 could be taken to count from 1.
  const [firstStep, listed] = timed[0] ?? [0, 0];
  const anchor = firstStep > 0 ? usual[listed].map((choice): Line => [0, listed, ...choice]) : [];
  return format([...anchor, ...timed, ...departures(ANY, last, () => FOLLOW_LOG), [ANY, ANY, AS_LOGGED, 1]], labels);
}

function format(lines: readonly Line[], labels: LogLabels): string {
  const stepName = timeColumnName(labels);
  const { stateColumns } = labels;
  const stateNames =
    stateColumns.length === 1 ? ['state'] : stateColumns.map(({ name }) => ownColumnName('state', name));
  const rows = lines.map(([step, state, action, probability]) =>
    Object.fromEntries<unknown>([
      [stepName, step === ANY ? '*' : step],
      ...stateColumns.map(
        ({ levels, levelOf }, at) => [stateNames[at], state === ANY ? '*' : literal(levels[levelOf[state]])] as const,
      ),
      ['action', action === AS_LOGGED ? '*' : literal(labels.actions[action])],
      ['probability', probability],
    ]),
  );
  const timed = lines.some(([step]) => step !== ANY);
  const random = lines.some(([, , , probability]) => probability !== 1);
  return toCsv([...(timed ? [stepName] : []), ...stateNames, 'action', ...(random ? ['probability'] : [])], rows);
}

function choicesIn(rule: DecisionRule, state: number): Choice[] {
  const choices = choicesAt(rule, state);
  return choices.length > 0 ? choices : FOLLOW_LOG;
}
