import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { reference } from '../../input/columns/field.js';
import { inEffect, itemsOf, switchedOff } from '../state/choices.js';
import { KINDS, optionLabel } from '../words/labels.js';
import { literalText, simpleTest } from '../words/rule-menus.js';
import { levelsIn } from './columns.js';
import { usePage } from './context.js';
import { OptionField } from './field.js';
import { asEntries, Menu, TextBox, Tick } from './inputs.js';

/** No column can be called this, since names are trimmed. */
const FORMULA = ' formula';

interface PickerProps {
  readonly option: string;
  readonly label?: string;
  readonly help?: string;
  /** What it means to choose no column, if that is allowed. */
  readonly none?: string;
  /** Whether it may be that a column has some value, as "status is recovered". */
  readonly isTest?: boolean;
}

/** One column, perhaps compared with a value, or else a formula. */
export function ColumnPicker({ option, label = optionLabel(option), help, none, isTest }: PickerProps): VNode {
  const page = usePage();
  const { options, columns, set } = page;
  const [wantsFormula, setWantsFormula] = useState(false);
  const text = inEffect(options, option, columns).join(', ');
  const found = isTest && !columns.includes(text) ? simpleTest(text) : undefined;
  const test = found && /^[=!]=$/.test(found.comparison) && columns.includes(found.column) ? found : undefined;
  const column = test?.column ?? text;
  const isFormula = wantsFormula || (text !== '' && !columns.includes(column));
  const levels = isTest && !isFormula ? levelsIn(page, column) : [];

  const choose = (own: string): void =>
    set({ [option]: own === '' ? switchedOff(option, columns) : KINDS.get(option)!.isList ? [own] : own });
  const onColumn = (name: string): void => {
    setWantsFormula(name === FORMULA);
    if (name !== FORMULA) choose(name);
  };
  const tests = (['==', '!='] as const).flatMap((sign) =>
    levels.map(
      (level) =>
        [`${reference(column)} ${sign} ${literalText(level)}`, `${sign === '==' ? 'is' : 'is not'} ${level}`] as const,
    ),
  );
  return (
    <OptionField
      option={option}
      label={label}
      help={isFormula ? 'Write a column as d.name, as in d.after - d.before.' : help}
    >
      {(wiring) => (
        <div class="inline">
          <Menu
            {...wiring}
            value={isFormula ? FORMULA : column}
            onValue={onColumn}
            entries={[['', none ?? 'Choose a column'], ...asEntries(columns), [FORMULA, 'A formula…']]}
          />
          {isFormula && <TextBox aria-label={`${label}: formula`} class="code" value={text} onValue={choose} />}
          {tests.length > 0 && (
            <Menu
              aria-label={`${label}: which value`}
              value={test ? `${reference(column)} ${test.comparison} ${literalText(test.value)}` : text}
              onValue={choose}
              entries={[[column, 'as it stands'], ...tests]}
            />
          )}
        </div>
      )}
    </OptionField>
  );
}

interface TicksProps {
  readonly option: string;
  readonly names: readonly string[];
  readonly label?: string;
  readonly help?: string;
  readonly noteOn?: (name: string) => string | undefined;
  /** Whether a text with commas is one item, as a group of benchmarks is. */
  readonly keepsGroups?: boolean;
}

/** Any number of columns, and formulas beside them. `*` stands for all that are not left out with a minus. */
export function ColumnTicks({
  option,
  names,
  label = optionLabel(option),
  help,
  noteOn,
  keepsGroups,
}: TicksProps): VNode {
  const { options, columns, set } = usePage();
  const [formula, setFormula] = useState<string>();
  const items = keepsGroups ? inEffect(options, option, columns) : itemsOf(options[option], columns);
  const takesAll = items.includes('*');
  const others = items.filter((item) => !names.includes(item) && !(takesAll && item.startsWith('-')));
  const isTicked = (name: string): boolean => items.includes(name) || (takesAll && !items.includes(`-${name}`));
  const tick = (name: string, isOn: boolean): void => {
    const rest = items.filter(
      (item) => item !== name && item !== `-${name}` && (name !== '*' || !item.startsWith('-')),
    );
    const own = [...rest, ...(takesAll && names.includes(name) ? (isOn ? [] : [`-${name}`]) : isOn ? [name] : [])];
    set({ [option]: own.length > 0 ? own : undefined });
  };
  const add = (event: Event): void => {
    event.preventDefault();
    if (formula?.trim()) set({ [option]: [...items, formula.trim()] });
    setFormula(undefined);
  };
  return (
    <OptionField option={option} label={false} help={help}>
      {({ id, 'aria-describedby': notes }) => (
        <fieldset id={id} tabIndex={-1} aria-describedby={notes}>
          <legend>{label}</legend>
          <div class="ticks">
            {[...names, ...others].map((name) => (
              <Tick key={name} value={isTicked(name)} onValue={(isOn) => tick(name, isOn)}>
                <bdi>{name === '*' ? 'every other column' : name}</bdi>
                {noteOn?.(name) && <em class="later"> {noteOn(name)}</em>}
              </Tick>
            ))}
            {formula === undefined && (
              <button
                type="button"
                class="link"
                aria-label={`Add a formula to “${label}”`}
                onClick={() => setFormula('')}
              >
                Add a formula
              </button>
            )}
          </div>
          {formula !== undefined && (
            <form
              class="inline"
              onSubmit={add}
              ref={(form) => {
                if (formula === '') form?.querySelector('input')!.focus();
              }}
            >
              <TextBox
                aria-label={`${label}: formula`}
                class="code"
                placeholder="bmi=d.kg / d.m ** 2"
                value={formula}
                onValue={setFormula}
              />
              <button>Add</button>
            </form>
          )}
        </fieldset>
      )}
    </OptionField>
  );
}
