import type { Verification } from '../../methods/diagnosis.js';
import {
  type Benchmark,
  type BoundRow,
  type Estimate,
  type Evaluation,
  type Finding,
  NO_REMEDY,
  type Verdict,
} from '../../inference/evaluation.js';
import { formatFactor, formatLevel, formatValue, rangeFormat } from '../words/format.js';
import { printable } from '../../input/wording.js';
import { aligned, wrapped } from './text.js';

export interface SummaryOptions {
  /** Show every diagnostic, not only the warnings. */
  readonly diagnostics?: boolean;
  /** The terminal's width. Without one, lines are left whole for other programs to read. */
  readonly columns?: number;
}

const WIDEST = 100;

/** The result for a person at a terminal: verdicts first, then the numbers, then what to watch out for. */
export function summary(evaluation: Evaluation, { diagnostics, columns }: SummaryOptions = {}): string {
  const { verdicts, bounds, logged, benchmarks, verification, bootstrap } = evaluation;
  const paragraph = (text: string, indent?: string): string =>
    wrapped(text, columns ? Math.min(columns, WIDEST) : Infinity, indent);
  const format = rangeFormat(evaluation);
  const interval = ({ ciLower, ciUpper }: Estimate): string => format(ciLower!, ciUpper!);
  const intervalName = bootstrap && `${formatLevel(bootstrap.level)} interval`;
  const showsDelta = bounds.some(({ delta }) => delta < Infinity);

  const table = ({ policy }: Verdict): string => {
    const header = ['Hidden bias (Γ)', showsDelta && 'On outcomes (Δ)', 'Worst case', 'Best case', intervalName];
    const line = (row: BoundRow): unknown[] => [
      row.gamma === 1 ? 'none' : factor(row.gamma),
      showsDelta && (row.gamma === 1 ? '' : factor(row.delta)),
      format(row.lower),
      format(row.upper),
      intervalName && interval(row),
    ];
    // Without hidden bias every Δ gives the same row.
    const rows = bounds.filter((row) => row.policy === policy && (row.gamma > 1 || row.delta === bounds[0].delta));
    return `${printable(policy)}\n${aligned([header, ...rows.map(line)].map((cells) => cells.filter((cell) => typeof cell === 'string')))}`;
  };
  const largestGap = Math.max(...bounds.map(({ gap = 0 }) => gap));
  const findings = evaluation.diagnostics.findings.filter(({ warning }) => warning || diagnostics);
  const sections = [
    ...verdicts.map(({ sentence }) => paragraph(sentence)),
    paragraph(
      `${valued(evaluation)} Current practice: ${format(logged.lower, logged.upper)}${intervalName ? ` (${intervalName} ${interval(logged)})` : ''}.`,
    ),
    ...verdicts.map(table),
    Number(format(largestGap)) > 0 &&
      paragraph(
        `The computation stopped early, so the bounds may be up to ${formatValue(largestGap)} wider than they need be.`,
      ),
    ...benchmarks.map((benchmark) => paragraph(benchmarkText(benchmark, verdicts))),
    ...(diagnostics ? verdicts.filter(({ frontier }) => frontier.length > 0).map(frontierTable) : []),
    findings.map((finding) => paragraph(findingText(finding, verdicts.length > 1), '  ')).join('\n'),
    verification && paragraph(verificationText(verification)),
  ];
  return `${sections.filter((section) => typeof section === 'string' && section !== '').join('\n\n')}\n`;
}

function factor(value: number): string {
  return value === Infinity ? 'any' : `${formatValue(value)}×`;
}

function valued({ steadyState, horizon, discount }: Evaluation): string {
  if (steadyState) return 'Values are reward per step in the long run.';
  const steps = horizon === Infinity ? 'an endless horizon' : `${horizon} step${horizon === 1 ? '' : 's'}`;
  return `Values are expected total reward over ${steps}${discount < 1 ? `, discounted by ${discount} a step` : ''}.`;
}

function benchmarkText({ column, gamma, delta, atYardstick }: Benchmark, verdicts: readonly Verdict[]): string {
  const spread = ({ yardstick, median }: Benchmark['gamma']): string =>
    `${formatFactor(yardstick)} (median ${formatFactor(median)})`;
  const outcomes = atYardstick
    .filter((_, index) => verdicts[index].verdict !== 'undecided')
    .map(
      ({ policy, verdictHolds }) =>
        ` The verdict on ${policy} would ${verdictHolds ? '' : 'not '}survive a hidden factor that strong.`,
    );
  return `For comparison, ${column} shifts the odds of an action by up to ${spread(gamma)}, and of an outcome by up to ${spread(delta)}.${outcomes.join('')}`;
}

function frontierTable({ policy, frontier }: Verdict): string {
  return `Where the verdict on ${printable(policy)} tips\n${aligned([
    ['On outcomes (Δ)', ...frontier.map(({ delta }) => factor(delta))],
    ['Hidden bias (Γ)', ...frontier.map(({ gamma }) => (gamma === Infinity ? 'never' : formatFactor(gamma)))],
  ])}`;
}

function findingText({ warning, policy, text, remedy }: Finding, namesPolicy: boolean): string {
  const subject = policy !== undefined && namesPolicy ? ` (${policy})` : '';
  return `${warning ? 'Warning' : 'Note'}${subject}: ${text}${remedy === NO_REMEDY ? '' : ` ${remedy}`}`;
}

function verificationText({ backups, largestDifference, largestViolation }: Verification): string {
  if (backups === 0)
    return 'Nothing was verified: the policy picks no action that has data and is small enough for GLPK.';
  return `GLPK solved ${backups} backups again. The largest difference is ${largestDifference.toExponential(1)}, and the largest fault in a witness is ${largestViolation.toExponential(1)}.`;
}
