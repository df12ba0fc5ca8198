import { group } from 'd3-array';

import type { Evaluation, Finding, Verdict } from '../../inference/evaluation.js';
import { printable } from '../../input/wording.js';
import {
  baselineRows,
  boundsColumns,
  gapText,
  limitText,
  type TableColumn,
  type RowsInColumns,
  valueColumns,
  type ValueRow,
  withDelta,
} from '../words/bounds-table.js';
import { withRemedy } from '../words/finding.js';
import { plainWriters, rangeFormat, tippingText } from '../words/format.js';
import { curveTable, curveText, groupsText, groupTable, heterogeneityTexts } from '../words/parts.js';
import { eValueMeaning, ratioText } from '../words/ratio.js';
import { scopeText } from '../words/scope.js';
import { benchmarkText, verificationText } from '../words/sentence.js';
import { baselineName, capitalised, estimateText, gainName, GAMMA_MEANING, valueMeaning } from '../words/terms.js';
import { aligned, wrapped } from './text.js';

export interface SummaryOptions {
  /** Show every diagnostic, not only the warnings. */
  readonly diagnostics?: boolean;
  /** The terminal's width. Without one, lines are left whole for other programs to read. */
  readonly columns?: number;
}

/** The result for a person at a terminal: verdicts first, then the numbers, then what to watch out for. */
export function summary(evaluation: Evaluation, { diagnostics, columns }: SummaryOptions = {}): string {
  const { verdicts, bounds, groups, curve, benchmarks, verification } = evaluation;
  const write = rangeFormat(evaluation);
  const paragraph = (text: string): string => wrapped(text, columns);
  const gap = gapText(bounds, plainWriters(evaluation));
  const eValue = eValueMeaning(evaluation);
  const findings = evaluation.diagnostics.findings.filter(({ warning }) => warning || diagnostics);
  const sections = [
    ...verdicts.map(({ sentence }) => paragraph(sentence)),
    paragraph(scopeText(evaluation)),
    paragraph(valuesText(evaluation)),
    ...verdicts.flatMap((verdict) => [
      `${paragraph(nominalText(evaluation, verdict))}\n${policyTables(evaluation, verdict)}`,
      groups?.length &&
        `${paragraph(groupsHeading(evaluation, verdict))}\n${tableText(groupTable(evaluation, verdict.policy, write))}`,
      curve &&
        `${paragraph(curveHeading(evaluation, verdict))}\n${tableText(curveTable(evaluation, verdict.policy, write))}`,
    ]),
    baselineTables(evaluation),
    gap && paragraph(gap),
    eValue && paragraph(eValue),
    ...benchmarks.map((benchmark) => paragraph(benchmarkText(evaluation, benchmark))),
    ...(diagnostics ? verdicts.filter(({ frontier }) => frontier.length > 0).map(frontierTable) : []),
    findings
      .map((finding) => wrapped(findingText(finding, evaluation.diagnostics.policies.length > 1), columns, '  '))
      .join('\n'),
    verification && paragraph(verificationText(verification)),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function valuesText(evaluation: Evaluation): string {
  const { logged, baseline, verdicts } = evaluation;
  const [{ nominal }] = verdicts;
  const write = rangeFormat(evaluation);
  return [
    `Values are ${valueMeaning(evaluation)}.`,
    `Current practice: ${estimateText(evaluation, logged, write)}.`,
    baseline !== undefined &&
      nominal &&
      `${baseline}, with no hidden factor: ${estimateText(evaluation, nominal.baseline, write)}.`,
    `Γ is ${GAMMA_MEANING}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function nominalText(evaluation: Evaluation, verdict: Verdict): string {
  const { policy, nominal } = verdict;
  const ratio = ratioText(evaluation, verdict);
  if (!nominal) return policy;
  const write = rangeFormat(evaluation);
  const gain = `a ${gainName(evaluation.outcome)} of ${estimateText(evaluation, nominal.gain, write)}`;
  const against = evaluation.baseline === undefined ? '' : ` against ${baselineName(evaluation)}`;
  return `${policy}, with no hidden factor: ${write(nominal.lower, nominal.upper)}, ${gain}${against}.${ratio ? ` ${ratio}` : ''}`;
}

function groupsHeading(evaluation: Evaluation, { policy }: Verdict): string {
  const tests = heterogeneityTexts(evaluation, policy);
  return [`${policy} by group, with no hidden factor.`, ...tests, groupsText(evaluation)].join(' ');
}

function curveHeading(evaluation: Evaluation, { policy }: Verdict): string {
  return `${policy} over time, with no hidden factor. ${curveText(evaluation)}`;
}

function tableText<Row>({ rows, columns }: RowsInColumns<Row>): string {
  const shown = columns.filter((column) => column !== false);
  return aligned([shown.map(([heading]) => heading), ...rows.map((row) => shown.map(([, entry]) => entry(row)))]);
}

function policyTables(evaluation: Evaluation, { policy }: Verdict): string {
  const rows = evaluation.bounds.filter((row) => row.policy === policy);
  return boundsTables(evaluation, rows, boundsColumns(evaluation, rangeFormat(evaluation)));
}

function baselineTables(evaluation: Evaluation): string | false {
  const rows = baselineRows(evaluation);
  const columns = valueColumns(evaluation, rangeFormat(evaluation));
  return rows.length > 0 && `The baseline, ${printable(rows[0].policy)}:\n${boundsTables(evaluation, rows, columns)}`;
}

/** A table for each Δ. */
function boundsTables<Row extends ValueRow>(
  evaluation: Evaluation,
  rows: readonly Row[],
  columns: readonly TableColumn<Row>[],
): string {
  const tables = [...group(rows, ({ delta }) => delta)].map(([delta, own]) => {
    const title = withDelta(evaluation, delta).trim();
    return `${title ? `  ${capitalised(title)}\n` : ''}${tableText({ rows: own, columns })}`;
  });
  return tables.join('\n');
}

function frontierTable({ policy, frontier }: Verdict): string {
  return `Where the verdict on ${printable(policy)} tips, before sampling error\n${aligned([
    ['Δ', ...frontier.map(({ delta }) => limitText(delta))],
    ['Γ', ...frontier.map(({ gamma }) => tippingText(gamma))],
  ])}`;
}

function findingText(finding: Finding, namesPolicy: boolean): string {
  const { warning, policy } = finding;
  const subject = policy !== undefined && namesPolicy ? ` (${policy})` : '';
  return `${warning ? 'Warning' : 'Note'}${subject}: ${withRemedy(finding)}`;
}
