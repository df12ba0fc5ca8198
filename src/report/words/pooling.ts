// What a reader should know of one regression for all steps.
import type { Assessment, Finding, PolicyDiagnostics } from '../../inference/evaluation.js';
import { counted } from '../../input/wording.js';
import type { Pooling } from '../../methods/diagnosis.js';
import { FEW_UNITS, MARKOV_CAVEAT, note, SCARCITY_REMEDY, warning } from './finding.js';
import { formatValue } from './format.js';

/** Over this many steps a lasting factor's bounds say little. */
const MANY_STEPS = 50;

const APART = 'Give --fit regression, which fits each step apart, with a horizon within the log.';

const CUTS: Record<NonNullable<Pooling['cutShort']>['cause'], (steps: string) => [text: string, remedy: string]> = {
  'past predicts': () => [
    'The past still predicts the outcome after all the history that one model can take, so only the rewards limit the value.',
    `Record what carries over from step to step, as a covariate. ${APART}`,
  ],
  'unlike steps': () => [
    'The steps differ from each other in a way that no smooth trend describes, so only the rewards limit the value.',
    `Add a covariate that says how they differ, such as the day of the week. ${APART}`,
  ],
  'last step': () => [
    "The log's last step pays unlike the others, so only the rewards limit a value that includes it.",
    APART,
  ],
  timetable: () => [
    'The policy changes with the step, which one model cannot follow, so only the rewards limit its value.',
    APART,
  ],
  unstable: () => [
    'Followed under the policy, the model gives a chance of still running far outside 0 to 1, so only the rewards limit the value.',
    'Give a policy closer to current practice. A process with next to no noise may need a simulator.',
  ],
  drift: (steps) => [
    `Outcomes change with time, so nothing is known past the log's ${steps}.`,
    'Give a --horizon within the log.',
  ],
  extrapolation: (steps) => [
    `After ${steps} the policy is where the log has next to no rows, so later steps count as having no data.`,
    'Give a shorter --horizon, or a policy closer to current practice.',
  ],
};

export function poolingFindings({ pooling }: PolicyDiagnostics): Finding[] {
  if (!pooling) return [];
  const { history, hasTime, rows, effectiveRows, cutShort } = pooling;
  const cut = cutShort ? [warning('models', ...CUTS[cutShort.cause](counted(cutShort.step, 'step')))] : [];
  if (cutShort?.step === 0) return cut;
  const added = [
    history.length > 0 && `the past of ${new Intl.ListFormat('en-GB').format(history)}`,
    hasTime && 'the step',
  ].filter(Boolean);
  const given =
    added.length > 0 ? `Once the model has ${added.join(', and ')}` : 'Given what was recorded at each decision';
  const followed = `The policy is followed in ${counted(rows, 'row')}. Weighted to it, those of its scarcest action count as ${formatValue(Math.round(effectiveRows))}.`;
  return [
    ...cut,
    note('markov', `${given}, the checks find no sign that steps differ or that the past matters.`, MARKOV_CAVEAT),
    effectiveRows < FEW_UNITS ? warning('overlap', followed, SCARCITY_REMEDY) : note('overlap', followed),
  ];
}

export function manyStepsFinding(_own: PolicyDiagnostics, { fit, hidden, horizon }: Assessment): Finding | undefined {
  if (fit !== 'pooled' || hidden !== 'lasting' || horizon < MANY_STEPS) return undefined;
  return note(
    'width',
    'A lasting factor may shift the odds by Γ at every step, so over this many even a small Γ allows almost anything. The tipping points say more than its bounds.',
    'If what went unrecorded at a decision has no bearing on later ones but through the record, the bounds for a factor that is new at each step apply: give --hidden fresh.',
  );
}
