// The results for groups and for horizons, as the terminal and the page both show them.
import type { BoundRow, Evaluation, GroupResult, PartResult, PartVerdict } from '../../inference/evaluation.js';
import { grouped } from '../../input/wording.js';
import type { TableColumn, RowsInColumns } from './bounds-table.js';
import { formatLevel, formatValue, pValueText, tippingText, type Writer } from './format.js';
import { writeRatio } from './ratio.js';
import { gainHeading, gainIntervalName, gainName, largestDelta, sureGamma, widestText } from './terms.js';

const NO_INTERVALS = 'Sampling error is not allowed for.';

export function verdictIn({ verdicts }: PartResult, policy: string): PartVerdict {
  return verdicts.find((own) => own.policy === policy)!;
}

/** A policy's bounds at one Γ, and at the Δ that verdicts are given at. */
export function rowAt(part: PartResult, policy: string, gamma?: number): BoundRow | undefined {
  const delta = largestDelta(part);
  return part.bounds.find((row) => row.policy === policy && row.gamma === gamma && row.delta === delta);
}

/** "sex = f", "age <40" or "age [40,65)". */
export function groupName({ by, level }: GroupResult): string {
  return `${by}${/^([<>]=?|\[)-?\d|^\(/.test(level) ? '' : ' ='} ${level}`;
}

export function horizonName({ followUp }: Evaluation): string {
  return followUp ? `Up to ${followUp.column}` : 'Steps counted';
}

export function groupTable(
  evaluation: Evaluation,
  policy: string,
  write: Writer,
  writeGain = write,
): RowsInColumns<GroupResult> {
  const rows = evaluation.groups!;
  return {
    rows,
    columns: [
      ['Group', groupName],
      rows[0].episodes !== undefined && ['Episodes', ({ episodes }) => grouped(episodes!)],
      ...partColumns(evaluation, policy, write, writeGain),
    ],
  };
}

export function curveTable(
  evaluation: Evaluation,
  policy: string,
  write: Writer,
  writeGain = write,
): RowsInColumns<PartResult & { horizon: number }> {
  return {
    rows: evaluation.curve!,
    columns: [
      [horizonName(evaluation), ({ horizon }) => formatValue(horizon)],
      ...partColumns(evaluation, policy, write, writeGain),
    ],
  };
}

function partColumns(
  evaluation: Evaluation,
  policy: string,
  write: Writer,
  writeGain: Writer,
): TableColumn<PartResult>[] {
  const column = (heading: string, entry: (own: Required<PartVerdict>) => string): TableColumn<PartResult> => [
    heading,
    (part) => entry(verdictIn(part, policy) as Required<PartVerdict>),
  ];
  const hasIntervals = gainIntervalName(evaluation) !== undefined;
  const hasRatio = evaluation.bounds[0].ratio !== undefined;
  return [
    column('Verdict', ({ verdict }) => verdict),
    column('Tips at', (own) => (own.verdict === 'undecided' ? '–' : tippingText(sureGamma(own)))),
    column('Policy', ({ nominal }) => write(nominal.lower, nominal.upper)),
    column('Baseline', ({ nominal: { baseline } }) => write(baseline.lower, baseline.upper)),
    column(gainHeading(evaluation.outcome), ({ nominal: { gain } }) => writeGain(gain.lower, gain.upper)),
    hasIntervals && column('Its interval', ({ nominal }) => widestText(nominal.gain, writeGain)),
    hasRatio &&
      column('Ratio', ({ nominal: { ratio } }) => {
        const interval = hasIntervals ? ` (${widestText(ratio!, writeRatio)})` : '';
        return writeRatio(ratio!.lower, ratio!.upper) + interval;
      }),
  ];
}

/** How to read the table of groups. */
export function groupsText({ groups, groupLevel, bootstrap }: Evaluation): string {
  if (groupLevel === undefined) return NO_INTERVALS;
  const each = formatLevel(Number(groupLevel.toFixed(4)));
  return `Intervals, verdicts and tipping points allow for there being ${groups!.length} groups: each is at ${each}, so that all hold together at ${formatLevel(bootstrap!.level)}.`;
}

export function curveText({ bootstrap }: Evaluation): string {
  if (!bootstrap) return NO_INTERVALS;
  return `Intervals are at ${formatLevel(bootstrap.level)} for each horizon alone, so do not pick a horizon by its verdict.`;
}

/** For each column, whether its levels gain differently. */
export function heterogeneityTexts({ heterogeneity = [], bootstrap, outcome }: Evaluation, policy: string): string[] {
  const tests = heterogeneity.filter((own) => own.policy === policy && own.pValue !== undefined);
  return tests.map(({ by, pValue }) => {
    const [gain, p] = [gainName(outcome), pValueText(pValue!)];
    const allowing = tests.length > 1 ? `, allowing for ${tests.length} such tests` : '';
    return pValue! * tests.length < 1 - bootstrap!.level
      ? `The ${gain} differs by ${by} (${p}), if nothing was hidden.`
      : `The data do not show that the ${gain} differs by ${by} (${p})${allowing}, whatever each group's verdict.`;
  });
}
