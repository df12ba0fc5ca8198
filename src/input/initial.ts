import { Field } from './columns/field.js';
import { type Component, compositeLabel } from './episodes/labels.js';
import type { InputFile } from './formats/file.js';
import type { Header, InputRow } from './formats/header.js';
import { readCompanion } from './formats/read.js';
import type { Collector } from './formats/sink.js';
import type { LogOptions } from './options.js';
import { ANY, LabelColumns, type Mention } from './policies/matching.js';
import { RowError } from './values/value.js';
import { listed, quoted } from './wording.js';

interface States {
  readonly labels: readonly string[];
  readonly columns: readonly Component[];
}

interface Starts extends States {
  readonly weights: Float64Array;
}

export function readWeight(field: Field, cells: InputRow): number {
  const weight = field.number(cells);
  if (weight >= 0) return weight;
  throw field.blame(
    new RowError(`the weight is ${weight < 0 ? 'negative' : 'missing'}. Give a count or a probability.`),
  );
}

/** The start weights. A start that the table never mentions is added to its states, as one with no data. */
export function readInitial(
  file: InputFile,
  states: States,
  options: LogOptions,
): Promise<Starts & { sha256: string }> {
  const weightNames = ['weight', options.weight ?? 'weight', 'probability'];
  return readCompanion(file, {
    options,
    expected: ['state', ...weightNames, ...states.columns.map(({ name }) => name)],
    start: (header) => startCollector(header, states, weightNames),
  });
}

function startCollector(header: Header, states: States, weightNames: string[]): Collector<Starts> {
  const names = new LabelColumns(header, 'state', states.labels, states.columns);
  const column = weightNames.map((name) => header.findStandard(name)).find((index) => index >= 0);
  if (column === undefined) throw header.noSuchColumn('weight', 'An initial file has the columns state and weight.');
  const field = Field.ofColumn(header, column);
  const known = [...states.labels.keys()];
  const weights = known.map(() => 0);
  const added = new Map<string, { texts: readonly string[]; index: number }>();
  let [rows, sum] = [0, 0];

  const addState = (state: Mention, weight: number): number => {
    const { texts } = state;
    const sumsEarlierRows = rows > 1 && Math.abs(weight - sum) <= 0.01 * sum;
    if (/^(grand )?(total|sum)\b/i.test(texts[0]) || (sumsEarlierRows && /^\D+$/.test(texts[0]))) {
      throw new RowError(
        `${quoted(texts[0])} is not in the table, and looks like a total. Remove the row or, if it is a state, rename it or move it to the top.`,
      );
    }
    const twin = names.likelyMeant(state, known);
    if (twin !== undefined || texts.length < states.columns.length) {
      const guess = twin === undefined ? '' : ` Did you mean ${quoted(states.labels[twin])}?`;
      throw new RowError(
        `the state ${quoted(texts.join(', '))} is not in the table.${guess} Spell it as the table does.`,
      );
    }
    const key = JSON.stringify(texts);
    if (!added.has(key)) added.set(key, { texts, index: weights.push(0) - 1 });
    return added.get(key)!.index;
  };
  return {
    add(row) {
      const weight = readWeight(field, row);
      const state = names.read(row);
      if (state.levels.includes(ANY))
        throw new RowError('* has no meaning here. List each state in which episodes start.');
      if (weight > 0) {
        const index = state.matches[0] ?? addState(state, weight);
        weights[index] += weight;
      }
      rows++;
      sum += weight;
    },
    finish() {
      if (!known.some((state) => weights[state] > 0)) {
        throw header.error(`no state of the table has a positive weight. Its states are ${listed(states.labels)}.`);
      }
      const textsAt = (at: number): string[] => Array.from(added.values(), ({ texts }) => texts[at]);
      const columns = states.columns.map((own, at) => withValues(own, textsAt(at)));
      const labels = weights.map((_, state) => compositeLabel(columns, state));
      return { labels, columns, weights: Float64Array.from(weights) };
    },
  };
}

function withValues({ name, levels, levelOf }: Component, values: readonly string[]): Component {
  const all = new Map([...new Set([...levels, ...values])].map((label, level) => [label, level]));
  return {
    name,
    levels: [...all.keys()],
    levelOf: Int32Array.from([...levelOf, ...values.map((value) => all.get(value)!)]),
  };
}
