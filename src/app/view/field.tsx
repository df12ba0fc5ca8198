// A control with its label, its help, and whatever is wrong with it.
import type { ComponentChildren, VNode } from 'preact';

import { capitalised } from '../../report/words/terms.js';
import { logOf } from '../state/choices.js';
import type { PageFault } from '../state/faults.js';
import { homeOf, optionLabel } from '../words/labels.js';
import { phrasesOf } from '../words/messages.js';
import { remediesFor } from '../words/remedies.js';
import { controlId, usePage } from './context.js';
import type { Wiring } from './inputs.js';

interface FieldProps {
  readonly option: string;
  readonly index?: number;
  /** `false` where the control labels itself. */
  readonly label?: string | false;
  readonly help?: string;
  readonly children: (wiring: Wiring & { id: string }) => ComponentChildren;
}

export function OptionField({ option, index, label = optionLabel(option), help, children }: FieldProps): VNode {
  const { faults, description, choices } = usePage();
  const id = controlId(option, index);
  const fault = faults.find((own) => own.option === option && own.index === index);
  // Confirming settles the roles, but not what is suggested on the step after.
  const isAsSuggested = choices.options[option as never] === description?.suggestion.options[option as never];
  const isSuggested =
    !choices.fixed.includes(option) && (!choices.isConfirmed || (homeOf(option) === 'policy' && isAsSuggested));
  const checks = isSuggested ? (description?.suggestion.checks.filter((own) => own.option === option) ?? []) : [];
  return (
    <div class="field" data-option={option}>
      {label && <label for={id}>{label}</label>}
      {children({ id, 'aria-describedby': `${id}-notes`, 'aria-invalid': fault && true })}
      <div id={`${id}-notes`} class="notes">
        {help && <p class="help">{help}</p>}
        {checks.map(({ text }) => (
          <p class="check">
            <b>Check:</b> {text}
          </p>
        ))}
        {fault && <FaultNote fault={fault} beside={option} />}
      </div>
    </div>
  );
}

/** A message in the page's words. Each setting in it leads to its control, and each remedy is a button. */
export function FaultNote({ fault, beside }: { fault: PageFault; beside?: string }): VNode {
  const { options, columns, set, reveal } = usePage();
  const log = logOf(options) ?? '';
  const bare = fault.message.startsWith(log) ? fault.message.slice(log.length).replace(/^[:,] /, '') : fault.message;
  const message = /^\p{Ll}+,? /u.test(bare) ? capitalised(bare) : bare;
  const remedies = remediesFor(fault.message, options, columns);
  const isElsewhere = fault.option !== undefined && fault.option !== beside;
  return (
    <div class="fault" role="alert">
      <p>
        {phrasesOf(message, columns).map((phrase) => {
          if (typeof phrase === 'string') return phrase;
          const label = `“${optionLabel(phrase.option)}”`;
          const go = (event: Event): void => (event.preventDefault(), reveal(phrase.option));
          return phrase.option === beside ? (
            label
          ) : (
            <a href={`#${controlId(phrase.option)}`} onClick={go}>
              {label}
            </a>
          );
        })}
      </p>
      <div class="remedies">
        {remedies.map(({ label, options: own }) => (
          <button type="button" onClick={() => (set(own), beside && reveal(beside, fault.index))}>
            {label}
          </button>
        ))}
        {isElsewhere && (
          <button type="button" onClick={() => reveal(fault.option!, fault.index)}>
            Go to “{optionLabel(fault.option!)}”
          </button>
        )}
      </div>
    </div>
  );
}
