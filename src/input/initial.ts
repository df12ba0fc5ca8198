import { Field } from './columns/field.js';
import { type Component, compositeLabel } from './episodes/labels.js';
import type { Row } from './formats/batch.js';
import { readCompanion } from './formats/read.js';
import type { LogOptions } from './options.js';
import { ANY, LabelColumns, UNSEEN } from './policies/matching.js';
import { RowError } from './values/value.js';
import { listed, quoted } from './wording.js';

interface States {
  readonly labels: readonly string[];
  readonly columns: readonly Component[];
}

export function readWeight(field: Field, cells: Row): number {
  const weight = field.number(cells);
  if (weight >= 0) return weight;
  throw field.blame(
    new RowError(`the weight is ${weight < 0 ? 'negative' : 'missing'}. Give a count or a probability.`),
  );
}

/** The start weights. A start that the table never mentions is added to its states, as one with no data. */
export async function readInitial(
  file: string,
  states: States,
  options: LogOptions,
): Promise<States & { weights: Float64Array; sha256: string }> {
  const weightNames = ['weight', options.weight ?? 'weight', 'probability'];
  const { collected, sha256 } = await readCompanion(file, {
    options,
    expected: ['state', ...weightNames, ...states.columns.map(({ name }) => name)],
    start: (header) => {
      const names = LabelColumns.find(header, 'state', states.labels, states.columns);
      const column = weightNames.map((name) => header.findStandard(name)).find((index) => index >= 0);
      if (column === undefined)
        throw header.noSuchColumn('weight', 'An initial file has the columns state and weight.');
      const field = Field.ofColumn(header, column);
      const known = new Float64Array(states.labels.length);
      const added = new Map<string, { texts: string[]; weight: number }>();
      let [rows, sum] = [0, 0];
      const add = (cells: Row): void => {
        const weight = readWeight(field, cells);
        const sumsEarlierRows = rows++ > 1 && Math.abs(weight - sum) <= 0.01 * sum;
        sum += weight;
        const levels = names.levels(cells);
        const texts = names.texts(cells);
        if (levels.includes(ANY)) throw new RowError('* has no meaning here. List each state in which episodes start.');
        const [state] = levels.includes(UNSEEN) ? [] : names.matching(levels);
        if (state !== undefined) return void (known[state] += weight);
        if (weight === 0) return;
        if (/^(grand )?(total|sum)\b/i.test(texts[0]) || (sumsEarlierRows && /^\D+$/.test(texts[0]))) {
          throw new RowError(
            `${quoted(texts[0])} is not in the table, and looks like a total. Remove the row or, if it is a state, rename it or move it to the top.`,
          );
        }
        const twin = names.likelyMeant(cells, states.labels.keys());
        if (twin !== undefined || texts.length < states.columns.length) {
          const guess = twin === undefined ? '' : ` Did you mean ${quoted(states.labels[twin])}?`;
          throw new RowError(
            `the state ${quoted(texts.join(', '))} is not in the table.${guess} Spell it as the table does.`,
          );
        }
        const key = JSON.stringify(texts);
        added.set(key, { texts, weight: weight + (added.get(key)?.weight ?? 0) });
      };
      return { header, known, added, add };
    },
  });
  const { header, known } = collected;
  if (!known.some((weight) => weight > 0)) {
    throw header.error(`no state of the table has a positive weight. Its states are ${listed(states.labels)}.`);
  }
  const added = [...collected.added.values()];
  const columns = states.columns.map((column, at) =>
    withValues(
      column,
      added.map(({ texts }) => texts[at]),
    ),
  );
  const labels = [...states.labels, ...added.map((_, index) => compositeLabel(columns, known.length + index))];
  return { labels, columns, weights: Float64Array.from([...known, ...added.map(({ weight }) => weight)]), sha256 };
}

function withValues({ name, levels, levelOf }: Component, values: readonly string[]): Component {
  const all = new Map([...new Set([...levels, ...values])].map((label, level) => [label, level]));
  return {
    name,
    levels: [...all.keys()],
    levelOf: Int32Array.from([...levelOf, ...values.map((value) => all.get(value)!)]),
  };
}
