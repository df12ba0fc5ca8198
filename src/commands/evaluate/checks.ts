import { diagnose } from '../../methods/tables/diagnostics.js';
import type { BoundRow, Diagnostics, Evaluation, MarkovTest } from '../../inference/evaluation.js';
import { markovFinding, policyFindings, unitsFinding } from '../../report/words/findings.js';
import { unitCount } from '../../inference/resample.js';
import type { NamedPolicy } from '../../model/policy.js';
import { randomStream } from '../../model/random.js';
import { confoundingAt, type Evidence, type Settings } from './settings.js';

/** The width is explained at the Γ nearest this, a moderate amount of hidden bias. */
const FOCUS_GAMMA = 2;

/** `rows` holds each policy's grid, from Γ = 1. */
export function diagnostics(
  { model, log, labels }: Evidence,
  policies: readonly NamedPolicy[],
  rows: readonly BoundRow[][],
  settings: Settings,
  markov?: MarkovTest,
): Diagnostics {
  const distance = ({ gamma }: BoundRow): number => (gamma === 1 ? Infinity : Math.abs(Math.log(gamma / FOCUS_GAMMA)));
  const findings = [
    ...(markov ? [markovFinding(markov)] : []),
    ...(log && settings.replicates > 0
      ? unitsFinding(unitCount(log.episodes), log.episodes.cluster ? 'cluster' : 'episode')
      : []),
  ];
  const diagnosed = policies.map((policy, index) => {
    const [nominal] = rows[index];
    const focus = rows[index].reduce((best, row) => (distance(row) <= distance(best) ? row : best));
    const confounding = settings.steadyState ? undefined : confoundingAt(settings, focus.gamma, focus.delta);
    const found = diagnose(policy, { model, objective: settings.objective, nominal, focus, confounding });
    const missingData = nominal.upper - nominal.lower;
    const width = focus.upper - focus.lower;
    const result = {
      ...found,
      policy: policy.name,
      drivers: found.drivers!.map(({ state, share }) => ({ state: labels.states[state], share })),
      width: {
        gamma: focus.gamma,
        delta: focus.delta,
        confounding: Math.max(0, width - missingData),
        missingData,
        sampling: focus.ciUpper === undefined ? undefined : Math.max(0, focus.ciUpper - focus.ciLower! - width),
      },
    };
    findings.push(...policyFindings(result, nominal));
    return result;
  });
  return { markov, policies: diagnosed, findings };
}

export async function verification(
  { model }: Evidence,
  policies: readonly NamedPolicy[],
  settings: Settings,
): Promise<Evaluation['verification']> {
  const { verify } = await import('../../methods/tables/verify.js');
  const runs = policies.flatMap((policy) =>
    settings.gamma.flatMap((gamma) =>
      settings.delta.map((delta) => ({ policy, confounding: confoundingAt(settings, gamma, delta)! })),
    ),
  );
  return verify(model, settings.objective, runs, randomStream([settings.seed, 'verify']));
}
