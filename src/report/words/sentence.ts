import type { Evaluation, MarkovTest, Verdict } from '../../inference/evaluation.js';
import { formatFactor, formatValue } from './format.js';

export interface Assumed extends Pick<Evaluation, 'method' | 'binary' | 'confoundedSteps'> {
  readonly delta: number;
  readonly markov?: MarkovTest;
}

type Outcome = Pick<Verdict, 'policy' | 'verdict' | 'tippingGamma' | 'tippingGammaCi'>;

/** The verdict for someone who has not read the paper, with every assumption that narrows it. */
export function verdictSentence(outcome: Outcome, assumed: Assumed): string {
  const caveats = outcome.verdict === 'undecided' ? [] : narrowings(assumed);
  if (assumed.markov?.passed === false) {
    const lasting = assumed.method === 'nkyb' ? 'swayed later decisions too' : 'lasted from step to step';
    const cause = assumed.markov.strongest === 'step' ? 'the process changed over time' : `a hidden factor ${lasting}`;
    caveats.push(
      `Do not rely on this yet: the log fails the Markov test, as it would if ${cause}, and these bounds do not cover that.`,
    );
  }
  return [claim(outcome), ...caveats].join(' ');
}

function claim({ policy, verdict, tippingGamma, tippingGammaCi }: Outcome): string {
  if (verdict === 'undecided') {
    return `${policy} cannot be told apart from current practice, even with no hidden factor.`;
  }
  const shifts = `a hidden factor shifts the odds of an action by more than ${formatFactor(tippingGamma)}`;
  if (tippingGammaCi === 1) {
    const otherwise = tippingGamma < Infinity ? ` Setting that aside, it holds unless ${shifts}.` : '';
    return `${policy} looks ${verdict} than current practice, but sampling error alone could explain that.${otherwise}`;
  }
  const relation = `${policy} ${verdict === 'better' ? 'beats' : 'is worse than'} current practice`;
  const sure = tippingGammaCi === undefined || tippingGammaCi === Infinity ? undefined : formatFactor(tippingGammaCi);
  if (tippingGamma < Infinity)
    return `${relation} unless ${shifts}${sure ? ` (${sure} allowing for sampling error)` : ''}.`;
  const sampling = sure ? ` Allowing for sampling error, that is sure only up to ${sure}.` : '';
  return `${relation} however much a hidden factor shifts the odds of an action.${sampling}`;
}

function narrowings({ method, delta, binary, confoundedSteps }: Assumed): string[] {
  const steps = method === 'nkyb' ? 1 : confoundedSteps;
  const limits = [
    delta < Infinity && `shifts the odds of an outcome by at most ${formatValue(delta)}×`,
    binary !== undefined && `has two values, one with probability ${binary}`,
    steps !== undefined && `affects only the first ${steps === 1 ? 'decision' : `${steps} decisions`}`,
  ].filter((limit) => limit !== false);
  return limits.length > 0 ? [`This assumes that the hidden factor ${limits.join(' and ')}.`] : [];
}
