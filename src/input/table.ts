import { CENSORED, END, type Transitions } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import type { Model } from '../model/table.js';
import { tabulateWeighted } from '../model/tabulate.js';
import { Binnings } from './columns/bins.js';
import { Decisions } from './columns/decisions.js';
import { expectedNames, requiredFields, single } from './columns/field.js';
import { Growable } from './columns/growable.js';
import { LEFT_OUT, markRows, missingValue, partsOf, SKIPPED, TERMINAL } from './columns/marks.js';
import { accountFor, accountForLeftOut, type Accounting } from './episodes/accounting.js';
import { actedSteps, type LogLabels } from './episodes/labels.js';
import { Space } from './episodes/space.js';
import type { Header } from './formats/header.js';
import { type Collector, readRows } from './formats/read.js';
import { readInitial, readWeight } from './initial.js';
import { LIMITS } from './limits.js';
import { flagOf, type LogOptions } from './options.js';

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
  'stop',
  'wide',
  'covariates',
  'propensity',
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
  const options: LogOptions = { ...given, fit: 'tables' };
  const misplaced = FOR_LOGS_ONLY.find((name) => [options[name]].flat().some(Boolean));
  if (misplaced) throw new InputError(`${flagOf(misplaced)} needs the rows of a log. Leave it out with --table.`);
  const { collected, sha256 } = await readRows(file, {
    options,
    expected: expectedNames(options),
    start: (header) => collectTable(header, options),
  });
  const { decisions } = collected;
  const { header } = decisions;
  if (decisions.marks.length === 0) throw header.error('every weight is 0. Give counts or probabilities.');
  const columns = markRows(decisions, options);
  const marks = decisions.marks.view();
  decisions.rewards.view().forEach((reward, row) => {
    if (!Number.isNaN(reward) || marks[row] & LEFT_OUT) return;
    if (!options.dropMissing) throw decisions.lines.error(missingValue(decisions.reward, 'reward'), row);
    marks[row] |= SKIPPED;
  });
  const states = new Space(header, 'state', LIMITS.states, partsOf(columns.states), marks.length);
  const actions = new Space(header, 'action', LIMITS.actions, partsOf(columns.actions));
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

async function collectTable(
  header: Header,
  options: LogOptions,
): Promise<Collector & { decisions: Decisions; weights: Growable<Float64Array> }> {
  const decisions = await Decisions.start(header, options, new Binnings());
  const field = single(await requiredFields(header, options, 'weight'), 'weight')!;
  if (!decisions.hasNext && !decisions.terminal) throw header.noSuchColumn('next_state', 'Name it with --next-state.');
  if (options.terminal === undefined && !decisions.terminal && !options.terminalStates) {
    throw header.noSuchColumn(
      'terminal',
      'Name it with --terminal, list the states that end an episode in --terminal-states, or give --terminal "" if nothing ever ends.',
    );
  }
  const weights = new Growable(Float64Array);
  return {
    decisions,
    weights,
    add(cells, line) {
      const leftOut = decisions.screen(cells);
      const weight = leftOut ? NaN : readWeight(field, cells);
      // A dense table lists what never happened too, which must not make a pair look seen.
      if (weight === 0) return;
      weights.push(weight);
      decisions.add(cells, line, leftOut);
    },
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
