import { CENSORED, END, type Transitions } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import type { Model } from '../model/table.js';
import { tabulateWeighted } from '../model/tabulate.js';
import { Decisions } from './columns/decisions.js';
import { expectedNames, fieldOf, refuseAbsent } from './columns/field.js';
import { Growable } from './columns/growable.js';
import { LEFT_OUT, missingValue, SKIPPED, TERMINAL } from './columns/marks.js';
import { accountFor, accountForLeftOut, type Accounting } from './episodes/accounting.js';
import { actedSteps, type LogLabels } from './episodes/labels.js';
import { Panel } from './episodes/panel.js';
import type { InputFile } from './formats/file.js';
import type { Header } from './formats/header.js';
import { readRows } from './formats/read.js';
import type { Collector } from './formats/sink.js';
import { readInitial, readWeight } from './initial.js';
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
export async function readTable(file: InputFile, initialFile: InputFile, given: LogOptions = {}): Promise<Table> {
  const options: LogOptions = { ...given, fit: 'tables' };
  const misplaced = FOR_LOGS_ONLY.find((name) => [options[name]].flat().some(Boolean));
  if (misplaced) throw new InputError(`${flagOf(misplaced)} needs the rows of a log. Leave it out with --table.`);
  const { decisions, counts, sha256 } = await readRows(file, {
    options,
    expected: expectedNames(options),
    start: (header) => collectTable(header, options),
  });
  const { header } = decisions;
  if (decisions.marks.length === 0) throw header.error('every weight is 0. Give counts or probabilities.');
  const panel = new Panel(decisions);
  const { states, actions } = panel;
  const weights = panel.track({ values: counts });
  panel.reward.forEach((reward, row) => {
    if (!Number.isNaN(reward) || panel.marks[row] & LEFT_OUT) return;
    if (!options.dropMissing) throw panel.lines.error(missingValue(decisions.reward.field, 'reward'), row);
    panel.marks[row] |= SKIPPED;
  });
  const leftOut = accountForLeftOut(panel);
  panel.dropLeftOut();
  const stated = states.next ?? states.values.map(() => CENSORED);
  states.next = stated.map((code, row) => (panel.marks[row] & TERMINAL ? END : code < 0 ? CENSORED : code));
  states.settle();
  actions.settle();
  const initial = await readInitial(initialFile, { labels: states.labels, columns: states.columns }, options);

  const rows: Transitions = {
    stateCount: initial.labels.length,
    actionCount: actions.count,
    state: states.values,
    action: actions.values,
    next: states.next,
    reward: panel.reward,
  };
  const model = tabulateWeighted(rows, weights.values, initial.weights);
  refuseTransitionProbabilities(header, model);
  return {
    model,
    labels: {
      states: initial.labels,
      actions: actions.labels,
      stateColumns: initial.columns,
      actionColumns: actions.columns,
      ...actedSteps(rows.stateCount, rows.state),
    },
    accounting: accountFor(rows, leftOut),
    sha256,
    initialSha256: initial.sha256,
  };
}

function collectTable(header: Header, options: LogOptions): Collector<{ decisions: Decisions; counts: Float64Array }> {
  const decisions = new Decisions(header, options, () => 'none');
  const field = fieldOf(header, options, 'weight') ?? refuseAbsent(header, 'weight');
  if (!decisions.hasNext && !decisions.terminal) throw header.noSuchColumn('next_state', 'Name it with --next-state.');
  if (options.terminal === undefined && !decisions.terminal && !options.terminalStates) {
    throw header.noSuchColumn(
      'terminal',
      'Name it with --terminal, list the states that end an episode in --terminal-states, or give --terminal "" if nothing ever ends.',
    );
  }
  const weights = new Growable(Float64Array);
  return {
    finish: () => ({ decisions, counts: weights.view() }),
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
