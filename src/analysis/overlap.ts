// Where overlap fails: who lacks it, in plain conditions, and which `--among` would do without them.
import { greatest, max, range, sort, sum } from 'd3-array';

import { clustersIn } from '../inference/clusters.js';
import { fittedAmong } from '../inference/estimator.js';
import { FEWEST_NAMED, type OverlapOffer, type PolicyDiagnostics } from '../inference/evaluation.js';
import { labelLiteral, spelt, type StartColumn, startColumns } from '../input/groups/regions.js';
import type { Log } from '../input/log.js';
import { type BoxSide, richestBox } from '../learners/boxes.js';
import { evenSample } from '../learners/examples.js';
import { episodeCount } from '../model/episodes.js';
import { InputError } from '../model/errors.js';
import { membersOf } from '../model/group.js';
import { choicesAt, isCurrentPractice, type NamedPolicy } from '../model/policy.js';
import { indices } from '../model/sort.js';
import { lacksOverlap } from '../report/words/findings.js';
import { amongOf } from './groups.js';
import type { Inquiry } from './inquiry.js';
import { labelsToShow, nominalQuestion } from './inspect.js';

/** An action is too rare where it is taken less often than this, or than half as often as it is overall. */
const RARE = 0.05;
/** What it is worth to leave out an episode that the fit has no data for, and one that needs nothing. */
const WITHOUT_DATA = 5;
const NEEDLESS = -0.25;
/** A region must be worth this share of the episodes that are left. */
const LEAST_WORTH = 0.01;
const MOST_REGIONS = 4;
const MOST_ACTIONS = 5;

/** Each offer is put to the same fit, and made only if overlap then holds for both the policy and the baseline. */
export async function overlapOffers(
  inquiry: Inquiry,
  policy: NamedPolicy,
  diagnostics: readonly PolicyDiagnostics[],
): Promise<OverlapOffer[] | undefined> {
  const { data, method, sample, baseline, settings } = inquiry;
  const both = [policy, ...(baseline ? [baseline] : [])].filter((own) => !isCurrentPractice(own));
  const isLacking = (diagnosis: Parameters<typeof lacksOverlap>[0]): boolean => lacksOverlap(diagnosis, method.family);
  const lacking = both.filter(({ name }) => isLacking(diagnostics.find((own) => own.policy === name)!));
  if ('model' in data || !method.among || lacking.length === 0) return undefined;

  const offers = [];
  for (const { condition, ...about } of await candidates(inquiry, data, lacking)) {
    const among = settings.among === undefined ? condition : `(${settings.among}) && ${condition}`;
    try {
      const { group, episodes } = amongOf(data, among, settings);
      const isTooFew = episodes! < FEWEST_NAMED || clustersIn(data.episodes, group) <= 1;
      if (isTooFew || (group.byEpisode && inquiry.seesOnlyState)) continue;
      const fit = await fittedAmong(method, sample, group);
      let holds = true;
      for (const own of both) holds &&= !isLacking(await method.diagnose!(fit, nominalQuestion(inquiry, own)));
      const everybody = inquiry.groups.among
        ? sum(membersOf(inquiry.groups.among.group, data.episodes))
        : episodeCount(data.episodes);
      if (holds) offers.push({ ...about, among, share: episodes! / everybody });
    } catch (error) {
      // It leaves nobody, or the fit cannot serve it.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return offers.length > 0 ? offers : undefined;
}

type Candidate = Pick<OverlapOffer, 'lacking'> & { readonly condition: string };

/** All but the regions in which a needed action is too rare; and, if one action is, those who took it. */
async function candidates(inquiry: Inquiry, log: Log, policies: readonly NamedPolicy[]): Promise<Candidate[]> {
  const sampled = evenSample(indices(episodeCount(log.episodes)));
  const columns = startColumns(log, sampled, inquiry.seesOnlyState, FEWEST_NAMED);
  const scores = await scoresOf(inquiry, log, policies, sampled);
  const regions: { action: number; sides: BoxSide[] }[] = [];
  let left = indices(sampled.length);
  while (columns.length > 0 && regions.length < MOST_REGIONS) {
    const boxes = scores.map(({ action, score }) => ({ action, sides: richestBox(columns, score, left) }));
    const best = greatest(boxes, ({ sides }) => sides.at(-1)!.total);
    if (!best || best.sides.at(-1)!.total <= LEAST_WORTH * left.length) break;
    regions.push(best);
    left = left.filter((at) => !best.sides.every(({ column, isInside }) => isInside[columns[column].codes[at]]));
  }
  if (regions.length === 0) return [];

  const { actions } = labelsToShow(inquiry);
  const texts = regions.map(({ sides }) => regionText(columns, sides));
  const lacking = regions.map(({ action }, at) => ({ action: actions[action], where: texts[at].inside }));
  const condition = texts.map(({ outside }) => (outside.includes('||') ? `(${outside})` : outside)).join(' && ');
  const [{ action }] = regions;
  const isOneAction = regions.every((own) => own.action === action) && actions[action] === log.labels.actions[action];
  const took = log.labels.actionColumns.map(
    ({ name, levels, levelOf }) => `${spelt(name)} == ${labelLiteral(levels[levelOf[action]])}`,
  );
  return [{ condition, lacking }, ...(isOneAction ? [{ condition: took.join(' && ') }] : [])];
}

function regionText(columns: readonly StartColumn[], sides: readonly BoxSide[]): ReturnType<StartColumn['describe']> {
  const texts = sides.map(({ column, isInside }) => columns[column].describe(isInside));
  return {
    inside: texts.map(({ inside }) => inside).join(' and '),
    outside: texts.map(({ outside }) => outside).join(' || '),
  };
}

/** For each of the scarcest actions that are needed at a first row: what it is worth to leave each episode out. */
async function scoresOf(
  inquiry: Inquiry,
  { episodes }: Log,
  policies: readonly NamedPolicy[],
  sampled: Int32Array,
): Promise<{ action: number; score: Float64Array }[]> {
  const { method, sample, groups } = inquiry;
  const { episodeStart, state, action: taken } = episodes;
  const members = groups.among && membersOf(groups.among.group, episodes);
  const rows = sampled.map((episode) => episodeStart[episode]);
  const fit = await fittedAmong(method, sample, groups.among?.group);
  // With no hidden factor, only missing data part an episode's bounds.
  const gaps = new Float64Array(sampled.length);
  for (const policy of method.details ? policies : []) {
    const { lower, upper } = await method.details!(fit, nominalQuestion(inquiry, policy));
    const places = method.detailsBy === 'episode' ? sampled : rows.map((row) => state[row]);
    places.forEach((place, at) => (gaps[at] = Math.max(gaps[at], upper[place] - lower[place] || 0)));
  }
  const wide = max(gaps)! / 2;

  const needs = Array.from(rows, (row, at) =>
    members?.[sampled[at]] === 0
      ? undefined
      : policies.flatMap(({ rules, keyOfRow }) =>
          choicesAt(rules[0], (keyOfRow ?? state)[row], taken[row]).map(([own]) => own),
        ),
  );
  const rates = range(episodes.actionCount).map((action) => ({
    action,
    rate: sum(rows, (row) => +(taken[row] === action)) / sum(needs, (own) => +(own?.includes(action) === true)),
  }));
  const scarcest = sort(
    rates.filter(({ rate }) => rate < Infinity),
    ({ rate }) => rate,
  ).slice(0, MOST_ACTIONS);
  return scarcest.map(({ action, rate }) => ({
    action,
    score: Float64Array.from(rows, (row, at) => {
      const worth = !needs[at] ? 0 : !needs[at].includes(action) ? NEEDLESS : gaps[at] > wide ? WITHOUT_DATA : 1;
      return taken[row] === action ? worth - 1 / Math.min(RARE, rate / 2) : worth;
    }),
  }));
}
