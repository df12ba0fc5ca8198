import { bisectRight } from 'd3-array';

import { InputError } from '../../model/errors.js';
import { folded } from '../values/text.js';
import type { Bin } from '../values/value.js';
import { listed, quoted } from '../wording.js';
import { MISSING } from './growable.js';

/** Cut points, a number of quantile groups, or each value by itself however many there are. */
export type Binning = { readonly cuts: readonly number[] } | { readonly quantiles: number } | 'none';

const MOST_QUANTILES = 1000;

/** The `--bins` options, by the name of the field that each is for. */
export class Binnings {
  private readonly byName = new Map<string, Binning>();
  private readonly asked = new Set<string>();

  constructor(specs: readonly string[] = []) {
    for (const spec of specs) {
      const at = spec.lastIndexOf('=');
      const name = folded(spec.slice(0, Math.max(at, 0)).trim());
      const binning = parseBinning(spec.slice(at + 1).trim());
      if (name === '' || !binning || this.byName.has(name)) {
        throw new InputError(
          `--bins ${quoted(spec)} is not understood. Give each column once, with rising cut points (age=40,65) or 2 to ${MOST_QUANTILES} quantile groups (age=q4).`,
        );
      }
      this.byName.set(name, binning);
    }
  }

  for(name: string): Binning | undefined {
    this.asked.add(folded(name));
    return this.byName.get(folded(name));
  }

  /** A covariate is never binned, but `none` says that its numbers are categories. */
  labelsOnly(name: string): Binning | undefined {
    return this.byName.get(folded(name)) === 'none' ? this.for(name) : undefined;
  }

  refuseUnused(): void {
    const unused = [...this.byName.keys()].find((name) => !this.asked.has(name));
    if (unused === undefined) return;
    throw new InputError(
      `--bins names ${quoted(unused)}, which is not in --state, --action, --lag, --by or --benchmark. Those have ${listed([...this.asked]) || 'no columns'}, and covariates need no bins.`,
    );
  }
}

function parseBinning(text: string): Binning | undefined {
  if (text === 'none') return text;
  const quantiles = Number(/^q(\d+)$/i.exec(text)?.[1]);
  if (quantiles >= 2 && quantiles <= MOST_QUANTILES) return { quantiles };
  // A leading zero betrays a thousands separator, as in 25,000.
  const cuts = text.split(',').map((cut) => (/^\s*$|^0\d/.test(cut) ? NaN : Number(cut)));
  return cuts.every((cut, at) => Number.isFinite(cut) && (at === 0 || cut > cuts[at - 1])) ? { cuts } : undefined;
}

/** Quantiles cut at logged values of the rows that count, making groups as equal as ties allow. NaN is left out. */
export function cutsFor(
  binning: Exclude<Binning, 'none'>,
  values: Float64Array,
  counts = (_row: number): boolean => true,
): readonly number[] {
  if ('cuts' in binning) return binning.cuts;
  const groups = binning.quantiles;
  const sorted = values.map((value, row) => (counts(row) ? value : NaN)).sort();
  let count = sorted.length;
  while (count > 0 && Number.isNaN(sorted[count - 1])) count--;
  const cuts = new Set<number>();
  for (let group = 1; group < groups; group++) {
    let at = Math.floor((group * count) / groups);
    // A cut at the least value would separate nothing, so it moves up to the next one.
    while (at < count && sorted[at] === sorted[0]) at++;
    if (at < count) cuts.add(sorted[at]);
  }
  return [...cuts];
}

/** Each column's bin numbers. A bin includes its lower cut. */
export function applyCuts(
  columns: readonly Float64Array[],
  cuts: readonly number[],
): { codes: Int32Array[]; bins: Bin[] } {
  const bins = Array.from({ length: cuts.length + 1 }, (_, bin) => ({
    label: binLabel(cuts[bin - 1], cuts[bin]),
    least: Infinity,
    greatest: -Infinity,
  }));
  const codes = columns.map((values) => {
    const code = new Int32Array(values.length).fill(MISSING);
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      if (Number.isNaN(value)) continue;
      const bin = bins[(code[row] = bisectRight(cuts, value))];
      if (value < bin.least) bin.least = value;
      if (value > bin.greatest) bin.greatest = value;
    }
    return code;
  });
  return { codes, bins };
}

function binLabel(from: number | undefined, to: number | undefined): string {
  if (from === undefined) return to === undefined ? 'all' : `<${to}`;
  return to === undefined ? `>=${from}` : `[${from},${to})`;
}
