// One policy, built from menus, typed, or taken from a file.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { formatShare, numberText } from '../../report/words/format.js';
import { type Change, optionValues, setting } from '../state/choices.js';
import { attaching } from '../state/opening.js';
import { COMPARISONS, menusOf, menusText, type MenuTest, type RuleMenus } from '../words/rule-menus.js';
import { levelsIn } from './column-pickers.js';
import { usesOf } from './columns-table.js';
import { type Page, usePage } from './context.js';
import { OptionField } from './field.js';
import { asEntries, FileButton, Menu, Radios, TextBox, type Wiring } from './inputs.js';

const MODES = [
  ['menus', 'Menus'],
  ['text', 'Type a rule'],
  ['file', 'File'],
] as const;
const RULE_HELP =
  'Such as “early: treat if age >= 65 and sbp < 130 else as logged”, “always treat”, or “column recommended” for a model’s choices.';

interface EditorProps {
  readonly title: string;
  readonly option: 'policy' | 'baseline';
  readonly index?: number;
  readonly source: string;
  readonly onRemove?: () => void;
}

export function PolicyEditor({ title, option, index, source, onRemove }: EditorProps): VNode {
  const { choices, options, understood, change } = usePage();
  const menus = menusOf(source);
  const isFile = Object.hasOwn(choices.uploads, source);
  const [mode, setMode] = useState<(typeof MODES)[number][0]>(isFile ? 'file' : menus ? 'menus' : 'text');
  const { departs } = understood.value?.policies[index ?? optionValues(options.policy).length] ?? {};
  const withSource = (own: string): Change =>
    setting({ [option]: index === undefined ? own : optionValues(options.policy).with(index, own) });
  const onSource = (own: string): void => change(withSource(own));
  const controls = (wiring: Wiring): VNode => {
    if (mode === 'text')
      return (
        <TextBox {...wiring} aria-label={`${title}: rule`} class="code" rows={2} value={source} onValue={onSource} />
      );
    if (mode === 'file') {
      return (
        <FileButton {...wiring} onFiles={([file]) => change(attaching(file, source, withSource))}>
          {isFile ? source : 'Choose a policy file'}
        </FileButton>
      );
    }
    if (menus) return <RuleRows id={wiring.id!} rule={menus} onRule={(rule) => onSource(menusText(rule))} />;
    return (
      <p>
        This policy says more than the menus can.{' '}
        <button type="button" class="link" id={wiring.id} onClick={() => onSource('as logged')}>
          Replace it with an empty rule
        </button>
      </p>
    );
  };
  const help = {
    menus: undefined,
    text: RULE_HELP,
    file: 'A table with the columns state, action and perhaps probability, or a text file that holds a rule.',
  };
  return (
    <div class="editor" role="group" aria-label={title}>
      <div class="editor-head">
        <h3>{title}</h3>
        <Radios
          id={`mode-${option}-${index}`}
          aria-label="How to give it"
          value={mode}
          onValue={setMode}
          entries={MODES}
        />
        {onRemove && <button type="button" class="remove" aria-label={`Remove ${title}`} onClick={onRemove} />}
      </div>
      <OptionField option={option} index={index} label={false} help={help[mode]}>
        {controls}
      </OptionField>
      <p class="editor-foot">
        {(mode === 'menus' || (mode === 'file' && !isFile)) && <code>{source}</code>}
        {departs !== undefined && <span class="is-right">Changes {formatShare(departs)} of the logged decisions</span>}
      </p>
    </div>
  );
}

const replaced = <T,>(items: readonly T[], at: number, item?: T): T[] =>
  items.toSpliced(at, 1, ...(item ? [item] : []));

/** What a rule may read: nothing that tells of the outcome. Those that are adjusted for already come first. */
export function readableColumns(page: Page): string[] {
  const uses = usesOf(page);
  const roles = page.description?.suggestion.roles ?? [];
  const isId = (name: string): boolean =>
    page.description!.columns.some((own) => own.name === name && own.distinct === page.description!.rows);
  const known = roles.filter(({ name }) => uses(name).some((use) => use === 'covariates' || use === 'state'));
  const unused = roles.filter(
    ({ name, role }) => name !== '' && role !== 'later' && !isId(name) && uses(name).length === 0,
  );
  return [...known, ...unused].map(({ name }) => name);
}

/** A test that about half of the rows pass, so that a new row of menus is a working rule. */
function firstTest(page: Page, column = readableColumns(page)[0] ?? 'step'): MenuTest {
  const [level] = levelsIn(page, column);
  const { kind, histogram } = page.description?.columns.find(({ name }) => name === column) ?? {};
  if (level !== undefined || !histogram || kind === 'date') return { column, comparison: '==', value: level ?? '0' };
  const { from, to, counts } = histogram;
  let rest = counts.reduce((sum, count) => sum + count) / 2;
  const middle = from + ((to - from) * (counts.findIndex((count) => (rest -= count) <= 0) + 0.5)) / counts.length;
  return { column, comparison: '>=', value: numberText(Number(middle.toPrecision(2))).replaceAll(',', '') };
}

function RuleRows({ id, rule, onRule }: { id: string; rule: RuleMenus; onRule: (rule: RuleMenus) => void }): VNode {
  const page = usePage();
  const { cases, otherwise } = rule;
  const actions = [[undefined, 'as logged'] as const, ...asEntries(page.actions)];
  const setCase = (at: number, own: RuleMenus['cases'][number]): void =>
    onRule({ ...rule, cases: replaced(cases, at, own.tests.length > 0 ? own : undefined) });
  const addCase = (): void => {
    const added = {
      action: cases.length === 0 ? (otherwise ?? page.actions[0]) : page.actions.find((own) => own !== cases[0].action),
      tests: [firstTest(page)],
    };
    onRule({ ...rule, cases: [...cases, added], otherwise: cases.length === 0 ? undefined : otherwise });
  };
  return (
    <div class="rule-rows">
      <label>
        <span>Name</span>
        <TextBox id={id} placeholder="Optional" value={rule.name} onValue={(name) => onRule({ ...rule, name })} />
      </label>
      {cases.map((own, at) => (
        <div role="group" aria-label={`Case ${at + 1}`} class="case">
          {own.tests.map((test, place) => (
            <TestRow
              word={place > 0 ? 'and' : at > 0 ? 'Else if' : 'If'}
              test={test}
              onTest={(changed) => setCase(at, { ...own, tests: replaced(own.tests, place, changed) })}
            />
          ))}
          <div>
            <span>then</span>
            <Menu
              aria-label="Action"
              value={own.action}
              onValue={(action) => setCase(at, { ...own, action })}
              entries={actions}
            />
            <button
              type="button"
              class="link"
              onClick={() => setCase(at, { ...own, tests: [...own.tests, firstTest(page)] })}
            >
              Add a condition
            </button>
          </div>
        </div>
      ))}
      <div>
        <span>{cases.length > 0 ? 'Otherwise' : 'Always'}</span>
        <Menu
          aria-label={cases.length > 0 ? 'Otherwise' : 'Always'}
          value={otherwise}
          onValue={(own) => onRule({ ...rule, otherwise: own })}
          entries={actions}
        />
        <button type="button" class="link" onClick={addCase}>
          {cases.length > 0 ? 'Add another case' : 'Only in some cases'}
        </button>
      </div>
    </div>
  );
}

function TestRow({ word, test, onTest }: { word: string; test: MenuTest; onTest: (test?: MenuTest) => void }): VNode {
  const page = usePage();
  const levels = /^[=!]=$/.test(test.comparison) ? levelsIn(page, test.column) : [];
  const value = { 'aria-label': 'Value', value: test.value, onValue: (own: string) => onTest({ ...test, value: own }) };
  return (
    <div>
      <span>{word}</span>
      <Menu
        aria-label="Column"
        value={test.column}
        onValue={(column) => onTest(firstTest(page, column))}
        entries={asEntries(readableColumns(page))}
      />
      <Menu
        aria-label="Comparison"
        value={test.comparison}
        onValue={(comparison) => onTest({ ...test, comparison })}
        entries={Object.entries(COMPARISONS) as [MenuTest['comparison'], string][]}
      />
      {!test.comparison.endsWith('null') &&
        (levels.length > 0 ? <Menu {...value} entries={asEntries(levels)} /> : <TextBox {...value} />)}
      <button type="button" class="remove" aria-label="Remove this condition" onClick={() => onTest()} />
    </div>
  );
}
