// The report of `improve`: what was learned, above the report on the held-out episodes.
import type { Evaluation } from '../../inference/evaluation.js';
import type { ImproveResult, RuleAtGamma, RuleLeaf, RuleTree } from '../../inference/learned-rule.js';
import { MUTED, DISTINCT } from '../figures/theme.js';
import { Markup, markup } from '../html.js';
import { formatShare, formatValue } from '../words/format.js';
import { improvementSentences } from '../words/rule.js';
import { gainIntervalName, gainName, isSingleDecision, widestText } from '../words/terms.js';
import { reportLedBy } from './page.js';
import { figure, section, table } from './parts.js';
import { unitsOf } from './values.js';

const TREE_STYLE = `
.outcome { font-size: 1.1em; font-weight: 600; }
.tree, .tree ul { display: flex; justify-content: center; margin: 0; padding: 0; list-style: none; }
.tree { width: max-content; min-width: 100%; padding: 0.3rem 0; font-size: 0.85em; }
.tree li { position: relative; display: flex; flex-direction: column; align-items: center; margin: 0; }
.tree ul { position: relative; padding-top: 0.6rem; }
.tree ul > li { padding: 1.7rem 0.3rem 0; }
.tree ul::before, .tree ul > li::before { content: ''; position: absolute; top: 0; box-sizing: border-box; border: 0 solid ${MUTED}; }
.tree ul::before { left: 50%; height: 0.6rem; border-left-width: 1px; }
.tree ul > li::before { width: 50%; height: 1.7rem; border-top-width: 1px; }
.tree ul > li:first-child::before { left: 50%; border-left-width: 1px; }
.tree ul > li:last-child::before { right: 50%; border-right-width: 1px; }
.tree .answer { position: absolute; top: 0.25rem; padding: 0 0.2rem; background: #fff; color: ${MUTED}; line-height: 1.2; }
.tree .node { max-width: 11rem; padding: 0.3rem 0.5rem; border: 1px solid ${MUTED}; border-radius: 4px; text-align: center; overflow-wrap: anywhere; }
.tree code { font-size: 1em; }
.tree .acts { border: 2px solid ${DISTINCT[0]}; }
.tree .leaves { border-style: dashed; }
.tree small { display: block; }
.retreat td:last-child, .retreat th:last-child { text-align: left; white-space: normal; }
.retreat .bar { display: inline-block; width: 4.5rem; height: 0.7em; margin-left: 0.4rem; background: #e4e4e4; }
.retreat .bar span { display: block; height: 100%; background: ${DISTINCT[0]}; }
@media (max-width: 30rem) {
  .tree, .tree ul, .tree li { display: block; width: auto; }
  .tree ul { margin-left: 0.6rem; padding: 0; border-left: 1px solid ${MUTED}; }
  .tree ul > li { padding: 0.4rem 0 0 2.1rem; }
  .tree ul::before, .tree ul > li::before { content: none; }
  .tree .answer { top: 0.8rem; left: 0.1rem; }
  .tree .node { max-width: none; text-align: left; }
  .retreat .bar { width: 2.5rem; }
}
`;

/** An improvement as one HTML file. The tree has its leaves' gains and its retreat unless the call was `brief`. */
export async function improvementPage(improvement: ImproveResult): Promise<string> {
  const { rule, evaluation } = improvement;
  const [outcome, ...others] = improvementSentences(improvement);
  const lead = markup`<style>${new Markup(TREE_STYLE)}</style>
<p class="outcome">${outcome}</p>${others.map((sentence) => markup`\n<p>${sentence}</p>`)}${[
    rule && treeSection(rule.tree, evaluation),
    rule?.retreat && retreatSection(rule.retreat, evaluation),
  ]}\n<h2>The candidate’s bounds</h2>`;
  return reportLedBy(evaluation, lead);
}

function treeSection(tree: RuleTree, evaluation: Evaluation): Markup {
  const { gamma } = evaluation.bounds.at(-1)!;
  const { gain: write, gainUnit } = unitsOf(evaluation);
  const change = gainName(evaluation.outcome);
  const leaf = ({ action, share, gain }: RuleLeaf): Markup => {
    const lines = [
      `${formatShare(share)} of decisions`,
      gain && `${change} at Γ = 1: ${write(gain.nominal.lower, gain.nominal.upper)}${gainUnit}`,
      gain && `range: ${widestText(gain.confounded, write)}`,
    ].filter((line) => line !== undefined);
    const title = action === undefined ? 'As logged' : markup`Take <bdi>“${action}”</bdi>`;
    return markup`<div class="node ${action === undefined ? 'leaves' : 'acts'}"><strong>${title}</strong>${lines.map((line) => markup`<small>${line}</small>`)}</div>`;
  };
  const drawn = (node: RuleTree): Markup =>
    'condition' in node
      ? markup`<div class="node"><code>${node.condition}</code></div><ul>${(['yes', 'no'] as const).map((answer) => markup`\n<li><span class="answer">${answer}</span>${drawn(node[answer])}</li>`)}</ul>`
      : leaf(node);
  const sampling = gainIntervalName(evaluation) === undefined ? '' : ' and for sampling error';
  return section(
    'The rule',
    figure(
      'The candidate, as a tree',
      markup`<div class="scroll" tabindex="0" role="group" aria-label="The tree"><ul class="tree"><li>${drawn(tree)}</li></ul></div>`,
      `A leaf’s ${change} is that of acting there alone and as logged elsewhere, as a mean over all episodes.`,
      `Its range allows for a hidden factor of Γ = ${formatValue(gamma)}${sampling}.`,
      !isSingleDecision(evaluation) && 'Over several steps, the leaves need not add up to the whole rule.',
    ),
  );
}

function retreatSection(retreat: readonly RuleAtGamma[], { bounds }: Evaluation): Markup {
  const asked = bounds.at(-1)!.gamma;
  const share = (own: number): Markup =>
    markup`${formatShare(own)}<span class="bar" aria-hidden="true"><span style="width: ${(100 * own).toFixed(1)}%"></span></span>`;
  return section(
    'How the rule retreats as Γ grows',
    markup`<p>The more that people may have known beyond the record, the more choices are best left to them. Each row is the rule learned for that Γ. Only the candidate was put to the test below.</p>`,
    markup`<div class="retreat">${table('The rule at each Γ', retreat, [
      ['Γ', ({ gamma }) => (gamma === asked ? markup`<strong>${formatValue(gamma)}</strong>` : formatValue(gamma))],
      ['Decisions it makes', ({ asLogged }) => share(Math.max(0, +(1 - asLogged).toFixed(9)))],
      ['Decisions it changes', ({ changed }) => formatShare(changed)],
      [
        'Rule',
        ({ gamma, text }) =>
          markup`<code>${text}</code>${gamma === asked && markup` <strong>(the candidate)</strong>`}`,
      ],
    ])}</div>`,
  );
}
