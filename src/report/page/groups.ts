import type { Evaluation, Verdict } from '../../inference/evaluation.js';
import { type Content, markup } from '../html.js';
import { groupName, groupsText, groupTable, heterogeneityTexts } from '../words/parts.js';
import { baselineName, gainIntervalName, gainName, seenFrom } from '../words/terms.js';
import { type Chart, drawn } from './chart.js';
import { gainChart } from './comparison.js';
import { section, table } from './parts.js';
import { unitsOf } from './values.js';

export async function groupsSection(result: Evaluation, verdict: Verdict): Promise<Content> {
  const { policy } = verdict;
  const [forest] = groupCharts(result, verdict);
  if (!forest) return false;
  const { value, gain, unitNote } = unitsOf(result);
  const { rows, columns } = groupTable(result, policy, value, gain);
  return section(
    `“${policy}” by group`,
    heterogeneityTexts(result, policy).map((text) => markup`<p>${text}</p>`),
    await drawn(forest),
    table(`Each group if nothing was hidden${unitNote}`, rows, columns),
    markup`<p class="note">${groupsText(result)}</p>`,
  );
}

/** The forest plot. */
export function groupCharts(result: Evaluation, { policy }: Verdict): Chart[] {
  const evaluation = seenFrom(result, policy);
  const { groups = [], outcome } = evaluation;
  if (groups.length === 0) return [];
  const rows = [
    { label: 'All', part: evaluation, policy },
    ...groups.map((part) => ({ label: groupName(part), part, policy })),
  ];
  const title = `The ${gainName(outcome)} from ${policy} against ${baselineName(evaluation)}, by group`;
  const own = gainChart(evaluation, 'groups', title, rows);
  const together = gainIntervalName(evaluation) && 'The groups’ intervals are widened so that they all hold together.';
  return [{ ...own, caption: [...own.caption, together] }];
}
