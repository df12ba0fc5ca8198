// A control for any option, made from its schema, so that a new option appears by itself.
import { groups } from 'd3-array';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

import { type OptionKind, typedNumber } from '../../analysis/option-kinds.js';
import { analysisSchema, improvementSchema, isSet } from '../../analysis/options.js';
import { capitalised } from '../../report/words/terms.js';
import { optionValues, setting } from '../state/choices.js';
import { attaching } from '../state/opening.js';
import { choiceLabel, FILE_HEADING, FILE_OPTIONS, homeOf, KINDS, optionLabel } from '../words/labels.js';
import { inPageWords } from '../words/messages.js';
import { ColumnPicker } from './column-pickers.js';
import { usePage } from './context.js';
import { OptionField } from './field.js';
import { FileButton, Menu, TextBox, Tick, type Wiring } from './inputs.js';

/** Another spelling of a control that is there, and the log under another name. */
const NOT_OFFERED = ['minimize', 'table'];
/** These need GLPK. They show only if an opened analysis has them, so that they can be switched off. */
const NEED_THE_COMMAND = ['verify', 'steadyState'];
/** How an empty text, which switches a column off, is told from a box that is left empty. */
const NONE = '""';

export function AnyOption({ name, help }: { name: string; help?: string }): VNode {
  const kind = KINDS.get(name)!;
  const own = kind.description && `${capitalised(inPageWords(kind.description)).replace(/[;,] repeatable$/i, '')}.`;
  const perLine = kind.isList && !kind.splitsAtCommas ? ' One on each line.' : '';
  if (kind.placeholder === 'column' && !kind.isList)
    return (
      <ColumnPicker option={name} none="None" help={help ?? own} isTest={name === 'terminal' || name === 'truncated'} />
    );
  return (
    <OptionField
      option={name}
      label={kind.takes === 'switch' ? false : undefined}
      help={help ?? (own && own + perLine)}
    >
      {(wiring) => <Control kind={kind} wiring={wiring} />}
    </OptionField>
  );
}

function Control({ kind, wiring }: { kind: OptionKind; wiring: Wiring }): VNode {
  const { options, set, change } = usePage();
  const { name, takes, choices, isList, splitsAtCommas, placeholder } = kind;
  const value = options[name];
  const onValue = (own: unknown): void => set({ [name]: own });
  if (takes === 'switch') {
    return (
      <Tick {...wiring} value={value === true} onValue={(isOn) => onValue(isOn || undefined)}>
        {optionLabel(name)}
      </Tick>
    );
  }
  if (choices) {
    const entries = choices.map((choice) => [choice, choiceLabel(name, choice)] as const);
    return (
      <Menu
        {...wiring}
        value={value as string | undefined}
        onValue={onValue}
        entries={[[undefined, 'Default'], ...entries]}
      />
    );
  }
  if (placeholder === 'file') {
    return (
      <FileButton {...wiring} onFiles={([file]) => change(attaching(file, value, (path) => setting({ [name]: path })))}>
        {(value as string | undefined) ?? 'Choose a file'}
      </FileButton>
    );
  }
  const hasLines = isList && !splitsAtCommas;
  const shown = optionValues<string | number>(value).map((item) =>
    item === Infinity ? 'inf' : item === '' ? NONE : item,
  );
  const onText = (text: string): void => {
    const items = (isList ? text.split(hasLines ? '\n' : ',') : [text]).map((item) => item.trim()).filter(Boolean);
    // Text that is no number is kept, so that the schema says what is wrong with it.
    const read = items.map((item) =>
      takes === 'number' && !Number.isNaN(typedNumber(item)) ? typedNumber(item) : item === NONE ? '' : item,
    );
    onValue(isList && read.length > 0 ? read : read[0]);
  };
  return (
    <TextBox
      {...wiring}
      value={shown.join(hasLines ? '\n' : ', ')}
      onValue={onText}
      rows={hasLines ? Math.max(1, shown.length) : undefined}
    />
  );
}

/** Every option of this step that has no control of its own on it, in the groups that the command's help has. */
export function OtherOptions({ shown }: { shown: readonly string[] }): VNode {
  const { choices, options } = usePage();
  const { shape } = choices.isLearning ? improvementSchema : analysisSchema;
  const kinds = [...KINDS.values()].filter(({ name }) => {
    const isOffered = NEED_THE_COMMAND.includes(name) ? isSet(options, name) : !NOT_OFFERED.includes(name);
    return isOffered && Object.hasOwn(shape, name) && homeOf(name) === choices.step && !shown.includes(name);
  });
  const headed = groups(kinds, ({ name, group }) => (FILE_OPTIONS.includes(name) ? FILE_HEADING : (group ?? 'Other')));
  return (
    <section class="card others">
      <h2>Other settings</h2>
      {headed.map(([heading, own]) => (
        <OptionGroup key={heading} heading={heading} names={own.map(({ name }) => name)} />
      ))}
    </section>
  );
}

/** It opens for a fault or a guess that needs checking, and only the user closes it. */
export function OptionGroup({ heading, names }: { heading: string; names: readonly string[] }): VNode {
  const { options, faults, description, choices } = usePage();
  const details = useRef<HTMLDetailsElement>(null);
  const checks = choices.isConfirmed ? [] : (description?.suggestion.checks ?? []);
  const needsLook = [...faults, ...checks].some(({ option }) => names.includes(option!));
  useLayoutEffect(() => {
    if (needsLook) details.current!.open = true;
  }, [needsLook]);
  const inUse = names.filter((name) => isSet(options, name) && options[name] !== '');
  return (
    <details ref={details}>
      <summary>
        {heading} {inUse.length > 0 && <small>{inUse.map(optionLabel).join(' · ')}</small>}
      </summary>
      <div class="fields">
        {names.map((name) => (
          <AnyOption key={name} name={name} />
        ))}
      </div>
    </details>
  );
}
