import { CENSORED, END, type Transitions } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import type { Model } from '../model/table.js';
import { tabulateWeighted } from '../model/tabulate.js';
import type { Accounting } from './accounting.js';
import type { Header } from './formats/header.js';
import { actedSteps, type LogLabels } from './labels.js';
import { LIMITS } from './limits.js';
import { flagOf } from './option-help.js';
import { type LogOptions, parseLogOptions } from './options.js';
import { readRows } from './formats/read.js';
import { accountFor, accountForLeftOut } from './shaping/account.js';
import { finishDecisions } from './shaping/marking.js';
import { expectedNames } from './shaping/resolve.js';
import { LEFT_OUT, TERMINAL } from './shaping/row-marks.js';
import { Space } from './shaping/space.js';
import { TableCollector } from './table/collector.js';
import { readInitial } from './table/initial.js';

export interface Table {
  readonly model: Model;
  readonly labels: LogLabels;
  readonly accounting: Accounting;
  /** Of the table's bytes. */
  readonly sha256: string;
  readonly initialSha256: string;
}

const FOR_LOGS_ONLY = [
  'episode',
  'step',
  'bins',
  'previousAction',
  'lag',
  'episodeEnd',
  'gaps',
  'rewardTiming',
  'cluster',
  'benchmark',
  'dateOrder',
] as const;

/** Reads weighted transitions, and the weights of the states in which episodes start. */
export async function readTable(file: string, initialFile: string, given: LogOptions = {}): Promise<Table> {
  const options = parseLogOptions(given);
  const misplaced = FOR_LOGS_ONLY.find((name) => [options[name]].flat().some(Boolean));
  if (misplaced) throw new InputError(`${flagOf(misplaced)} needs the rows of a log. Leave it out with --table.`);
  const { collected, sha256 } = await readRows(file, {
    options,
    expected: expectedNames(options),
    start: (header) => TableCollector.start(header, options),
  });
  const { decisions } = collected;
  const { header } = decisions;
  if (decisions.marks.length === 0) throw header.error('every weight is 0. Give counts or probabilities.');
  const parts = finishDecisions(decisions, options);
  const states = new Space(header, 'state', LIMITS.states, parts.states);
  const actions = new Space(header, 'action', LIMITS.actions, parts.actions);
  const marks = decisions.marks.view();
  const leftOut = accountForLeftOut(header, marks);

  const inUse = (_: number, row: number): boolean => !(marks[row] & LEFT_OUT);
  const successors = states.nextCodes ?? new Int32Array(marks.length).fill(CENSORED);
  const state = states.codes.filter(inUse);
  const action = actions.codes.filter(inUse);
  const next = successors.map((code, row) => (marks[row] & TERMINAL ? END : code < 0 ? CENSORED : code)).filter(inUse);
  const stateLabels = states.settle([state, next]);
  const actionLabels = actions.settle([action]);
  const initial = await readInitial(initialFile, stateLabels, options);

  const rows: Transitions = {
    stateCount: initial.labels.length,
    actionCount: actionLabels.labels.length,
    state,
    action,
    next,
    reward: decisions.rewards.view().filter(inUse),
  };
  const model = tabulateWeighted(rows, collected.weights.view().filter(inUse), initial.weights);
  refuseTransitionProbabilities(header, model);
  return {
    model,
    labels: {
      states: initial.labels,
      actions: actionLabels.labels,
      stateColumns: initial.columns,
      actionColumns: actionLabels.columns,
      ...actedSteps(rows.stateCount, state),
    },
    accounting: accountFor(rows, leftOut),
    sha256,
    initialSha256: initial.sha256,
  };
}

/** Weights that sum to 1 for every pair say nothing of how often each action is taken. */
function refuseTransitionProbabilities(header: Header, { tables: [table] }: Model): void {
  const fractional = table.probability.length > table.count.length;
  if (
    fractional &&
    table.propensity.some((share) => share < 1) &&
    table.count.every((sum) => Math.abs(sum - 1) < 1e-3)
  ) {
    throw header.error(
      'the weights sum to 1 for every state and action, so they look like transition probabilities alone. Multiply each by the probability of its action under current practice, or give counts.',
    );
  }
}
