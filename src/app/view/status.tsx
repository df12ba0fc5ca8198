// How the work stands: its progress, how the log was read, and the way on to the next step.
import type { VNode } from 'preact';

import { counted, grouped } from '../../input/wording.js';
import type { FitProgress } from '../../model/progress.js';
import type { PageFault } from '../state/faults.js';
import { homeOf, optionLabel } from '../words/labels.js';
import { inPageWords } from '../words/messages.js';
import { READING_TASK } from '../worker/protocol.js';
import { type Page, usePage } from './context.js';
import { FaultNote } from './field.js';

/** With no count to go by, the bar does not pretend to have one. */
export function ProgressBar({ progress, idle }: { progress?: FitProgress; idle: string }): VNode {
  const { task = idle, done = 0, total = 0 } = progress ?? {};
  const count =
    task === READING_TASK ? `${Math.floor((100 * done) / total)}%` : `${grouped(done)} of ${grouped(total)}`;
  return (
    <div class="progress">
      <p>
        {task} {total > 0 && <small>{count}</small>}
      </p>
      {total > 0 ? (
        <progress key="known" aria-label={task} value={done} max={total} />
      ) : (
        <progress key="unknown" aria-label={task} />
      )}
    </div>
  );
}

/** The faults that must be mended before leaving this step. */
function blocking({ faults, choices }: Page): PageFault[] {
  return faults.filter(
    ({ option }) => choices.step !== 'meaning' || option === undefined || homeOf(option) === 'meaning',
  );
}

/** A fault that has no control on this step to stand beside. */
export function StrayFault(): VNode | null {
  const page = usePage();
  const [fault] = blocking(page);
  return fault && (fault.option === undefined || homeOf(fault.option) !== page.choices.step) ? (
    <FaultNote fault={fault} />
  ) : null;
}

export function HowItWasRead(): VNode {
  const page = usePage();
  const { understood } = page;
  const fault = blocking(page).at(0) ?? (understood.fault === undefined ? undefined : page.faults[0]);
  const isUnread = fault !== undefined;
  const reading = isUnread ? undefined : (understood.value ?? understood.earlier);
  const counts = reading && { Rows: reading.rows, Episodes: reading.episodes, Actions: reading.actionCount };
  return (
    <section class="card reading" aria-busy={!isUnread && !understood.value}>
      <h2>How the log was understood</h2>
      <StrayFault />
      {fault?.option && <p class="help">It will show here once “{optionLabel(fault.option)}” is settled.</p>}
      {!isUnread && !reading && <ProgressBar progress={understood.progress} idle="Reading the log" />}
      {counts && (
        <dl class="counts">
          {Object.entries(counts).map(
            ([term, count]) =>
              count !== undefined && (
                <div key={term}>
                  <dt>{term}</dt>
                  <dd>{grouped(count)}</dd>
                </div>
              ),
          )}
        </dl>
      )}
      {reading?.sentences.map((sentence) => (
        <p>{inPageWords(sentence)}</p>
      ))}
    </section>
  );
}

/** Always in view, so that on a narrow screen too each change shows at once what came of it. */
export function Onward({ label, onNext }: { label: string; onNext: () => void }): VNode {
  const page = usePage();
  const { understood, reveal, choices, description } = page;
  const guesses = choices.isConfirmed
    ? []
    : description!.suggestion.checks.filter(
        ({ option }) => homeOf(option) === 'meaning' && !choices.fixed.includes(option),
      );
  const [fault] = blocking(page);
  const { rows, episodes, actionCount = 0 } = understood.value ?? {};
  const show = (): void =>
    fault.option
      ? reveal(fault.option, fault.index)
      : document.querySelector('.fault')!.scrollIntoView({ block: 'center' });
  return (
    <div class="onward">
      <p role="status" class={fault ? 'is-wrong' : rows === undefined ? 'is-busy' : 'is-right'}>
        {fault && (
          <button type="button" class="link" onClick={show}>
            {fault.option ? `“${optionLabel(fault.option)}” needs` : 'The log needs'} your attention
          </button>
        )}
        {!fault &&
          (rows === undefined
            ? 'Checking…'
            : `Read as ${counted(rows, 'row')}${episodes ? ` in ${counted(episodes, 'episode')}` : ''}, with ${counted(actionCount, 'action')}`)}
      </p>
      {!fault && guesses.length > 0 && (
        <button
          type="button"
          class="link guesses"
          onClick={() => document.querySelector('.check')!.scrollIntoView({ block: 'center' })}
        >
          {counted(guesses.length, 'point')} to check
        </button>
      )}
      <button type="button" class="primary" onClick={fault ? show : onNext}>
        {label}
      </button>
    </div>
  );
}
