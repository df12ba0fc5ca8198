import type { VNode } from 'preact';

import type { Evaluation } from '../../../inference/evaluation.js';
import { unitsOf } from '../../../report/page/values.js';
import { verdictIn } from '../../../report/words/parts.js';
import { scopeText } from '../../../report/words/scope.js';
import { baselineName, gainIntervalName, gainName, largestDelta, widest } from '../../../report/words/terms.js';
import { choosing } from '../../state/choices.js';
import { gammaOf } from '../../state/errands.js';
import { usePage } from '../context.js';
import { FaultNote } from '../field.js';
import { ReportFrame } from '../report-frame.js';
import { ProgressBar } from '../status.js';
import { StrengthSliders } from '../strength.js';
import { addPolicy } from './policy.js';

export function ReportStep(): VNode {
  const page = usePage();
  const { choices, analysed, faults, change } = page;
  const { value, earlier } = analysed;
  const isHalted = faults.length > 0 || choices.isCancelled;
  // The last report holds the reader's place until the next is drawn, but cannot be used.
  const report = isHalted ? undefined : (value?.report ?? earlier?.report);
  const evaluation = isHalted ? undefined : (value ?? earlier)?.evaluation;
  return (
    <div class="reading-room">
      <section class="card rail" aria-labelledby="rail">
        <p class="rail-title" id="rail">
          If a hidden factor is this strong
        </p>
        <StrengthSliders />
        {choices.isLearning && (
          <p class="help">
            Moving either learns the rule again. Each try on the same held-out episodes weakens the check.
          </p>
        )}
        <div aria-live="polite" aria-busy={!value} class="readout">
          {evaluation && <Readout evaluation={evaluation} gamma={value ? gammaOf(choices) : undefined} />}
        </div>
        <RunStatus />
        <div class="inline">
          {!choices.isLearning && (
            <button type="button" onClick={() => addPolicy(page)}>
              Add a policy
            </button>
          )}
          <button type="button" class="primary" onClick={() => change((own) => ({ ...own, step: 'save' }))}>
            Save
          </button>
        </div>
      </section>
      <article class="card paper">
        {!value?.report && (
          <h1 class={report ? 'unseen' : ''}>
            {faults.length > 0
              ? 'There is no verdict yet'
              : choices.isCancelled
                ? 'Cancelled'
                : 'Working out the verdict'}
          </h1>
        )}
        {faults.map((fault) => (
          <FaultNote fault={fault} />
        ))}
        {!isHalted &&
          !report &&
          (value?.evaluation.verdicts.map(({ sentence }) => <p class="early">{sentence}</p>) ?? (
            <div class="skeleton" />
          ))}
        {choices.isCancelled && <p class="help">Your choices are kept.</p>}
        {report && (
          <div class={value?.report ? '' : 'is-stale'} inert={!value?.report}>
            <ReportFrame report={report} />
          </div>
        )}
      </article>
    </div>
  );
}

/** The button stays in place from one state to the next, so that it keeps the focus. */
export function RunStatus(): VNode | null {
  const { choices, analysed, faults, change } = usePage();
  const { isCancelled } = choices;
  if (faults.length > 0) return null;
  const isRunning = !isCancelled && !analysed.isOver;
  return (
    <div class="run" data-tasks={analysed.tasks.join('; ')}>
      {isRunning && <ProgressBar progress={analysed.progress} idle="Starting" />}
      <p role="status" class={isRunning ? 'unseen' : isCancelled ? 'help' : 'is-right'}>
        {isRunning ? 'Working' : isCancelled ? 'Cancelled' : 'Up to date'}
      </p>
      {!analysed.isOver && (
        <button type="button" onClick={() => change(choosing({ isCancelled: !isCancelled }))}>
          {isCancelled ? 'Run again' : 'Cancel'}
        </button>
      )}
    </div>
  );
}

/** Each policy's gain at the slider's Γ, against zero. With no Γ, the result is an old one and keeps only its place. */
function Readout({ evaluation, gamma }: { evaluation: Evaluation; gamma?: number }): VNode {
  const { gain: write, gainUnit } = unitsOf(evaluation);
  const all = evaluation.bounds.filter(({ delta }) => delta === largestDelta(evaluation));
  const rows = all.filter((row) => row.gamma === (gamma ?? all[0].gamma));
  const ends = all.flatMap(({ gain }) => Object.values(widest(gain))).filter(Number.isFinite);
  const [least, most] = [Math.min(0, ...ends), Math.max(0, ...ends)];
  const at = (value: number): number => (100 * (value - least)) / (most - least || 1);
  return (
    <>
      {rows.map(({ policy, gain }) => {
        const { lower, upper } = widest(gain);
        const { verdict, cause } = verdictIn(evaluation, policy);
        const standing = lower > 0 || upper < 0 ? verdict : 'undecided';
        const doubt = cause === 'no difference' && lower === upper ? 'No difference' : 'Could be better or worse';
        const words = standing === 'undecided' ? doubt : `Still ${standing}`;
        return (
          <div key={policy} class={`gain ${gamma ? standing : ''}`}>
            <bdi>{policy}</bdi>
            <b>{gamma ? words : '…'}</b>
            <div class="gain-bar" aria-hidden="true">
              {gamma && <i style={{ left: `${at(lower)}%`, width: `${at(upper) - at(lower)}%` }} />}
              <u style={{ left: `${at(0)}%` }} />
            </div>
            <span>{gamma ? write(lower, upper) + gainUnit : '…'}</span>
          </div>
        );
      })}
      <p class="help">
        The {gainName(evaluation.outcome)} against {baselineName(evaluation)}, between its worst and best cases
        {gainIntervalName(evaluation) && ` (${gainIntervalName(evaluation)})`}. The line marks no difference.{' '}
        {scopeText(evaluation)}
      </p>
    </>
  );
}
