// A rule as rows of menus.
import type { VNode } from 'preact';

import { COMPARISONS, type MenuTest, type RuleMenus } from '../words/rule-menus.js';
import { firstTest, levelsIn, readableColumns } from './columns.js';
import { usePage } from './context.js';
import { asEntries, Menu, TextBox } from './inputs.js';

const replaced = <T,>(items: readonly T[], at: number, item?: T): T[] =>
  items.toSpliced(at, 1, ...(item ? [item] : []));

export function RuleRows({
  id,
  rule,
  onRule,
}: {
  id: string;
  rule: RuleMenus;
  onRule: (rule: RuleMenus) => void;
}): VNode {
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
