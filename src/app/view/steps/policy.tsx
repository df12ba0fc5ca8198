import type { VNode } from 'preact';

import { choosing, rowKindOf, optionValues } from '../../state/choices.js';
import { menusText } from '../../words/rule-menus.js';
import { AnyOption, OtherOptions } from '../any-option.js';
import { ColumnTicks } from '../column-pickers.js';
import { readableColumns } from '../columns.js';
import { controlId, type Page, usePage } from '../context.js';
import { FaultNote } from '../field.js';
import { Radios } from '../inputs.js';
import { PolicyEditor } from '../policy-editor.js';
import { Onward, StrayFault } from '../status.js';
import { StrengthSliders } from '../strength.js';

const AIMS = [
  [false, 'Test my own policies', 'Build one from menus, type a rule, or bring a file.'],
  [true, 'Have one learned', 'Find the rule with the best worst case, and check it on episodes that are kept back.'],
] as const;

/** "Always" the first action that no policy always takes yet. */
function untriedPolicy({ options, actions }: Page): string {
  const tried = [...optionValues(options.policy), ...optionValues(options.baseline)];
  const rules = actions.map((otherwise) => menusText({ name: '', cases: [], otherwise }));
  return rules.find((rule) => !tried.some((own) => own.endsWith(rule))) ?? 'as logged';
}

export function addPolicy(page: Page): void {
  const policies = optionValues(page.options.policy);
  page.change(choosing({ step: 'policy' }));
  page.set({ policy: [...policies, untriedPolicy(page)] });
  page.reveal('policy', policies.length);
}

export function PolicyStep(): VNode {
  const page = usePage();
  const { choices, columns, change } = page;
  const { isLearning } = choices;
  const row = rowKindOf(choices, columns);
  const hasRows = row !== 'table';
  const names = readableColumns(page);
  const own = isLearning
    ? ['gamma', 'delta', 'benchmark', 'holdout', ...(hasRows ? ['ruleOn', 'depth', 'budget'] : [])]
    : ['policy', 'baseline', ...(hasRows ? ['among', 'by', 'benchmark'] : [])];
  return (
    <>
      <div class="title">
        <h1>What would you do differently?</h1>
        <p>A policy says which action to take in each case. “As logged” leaves the choice as it is made today.</p>
      </div>
      <div class="split">
        <StrayFault />
        <div class="stack">
          <section class="card">
            <h2>Policy</h2>
            <Radios
              id="aim"
              aria-label="Where the policy comes from"
              value={isLearning}
              onValue={(is) => change(choosing({ isLearning: is }))}
              entries={AIMS}
            />
            {isLearning ? <Learning /> : <Policies />}
          </section>
          {!isLearning && <Baseline />}
        </div>
        <div class="stack">
          {isLearning && hasRows && <RuleLimits names={names} />}
          {(row !== 'decision' || !isLearning) && (
            <section class="card">
              <h2>{row === 'decision' ? 'For whom' : isLearning || !hasRows ? 'By when' : 'For whom, and by when'}</h2>
              {!isLearning && hasRows && (
                <>
                  <ColumnTicks option="by" names={names} help="A result for each level, or each quarter of a number." />
                  <AnyOption name="among" help="Optional: a test on each episode’s first row, such as age >= 65." />
                </>
              )}
              {row !== 'decision' && (
                <AnyOption
                  name="horizon"
                  help={
                    row === 'follow-up'
                      ? 'How long after the decision, in the unit of the follow-up times. Several, as in 6, 12, give a curve.'
                      : 'How many steps count. By default, as many as the longest episode has.'
                  }
                />
              )}
            </section>
          )}
          {!isLearning && hasRows && (
            <section class="card">
              <h2>How strong might a hidden factor be?</h2>
              <ColumnTicks
                option="benchmark"
                names={names}
                keepsGroups
                help="The report says whether the verdict would survive a hidden factor as strong as each of these."
              />
            </section>
          )}
        </div>
        <OtherOptions shown={[...own, ...(row === 'decision' ? [] : ['horizon'])]} />
      </div>
      <Onward
        label={isLearning ? 'Learn a policy' : 'Get the verdict'}
        onNext={() => change(choosing({ step: 'report' }))}
      />
    </>
  );
}

function Policies(): VNode {
  const page = usePage();
  const { options, faults, set, reveal } = page;
  const policies = optionValues(options.policy);
  const fault = faults.find(({ option, index }) => option === 'policy' && index === undefined);
  return (
    <>
      {policies.map((source, index) => (
        <PolicyEditor
          key={`${index} of ${policies.length}`}
          title={`Policy ${index + 1}`}
          option="policy"
          index={index}
          source={source}
          onRemove={
            policies.length > 1 ? () => (set({ policy: policies.toSpliced(index, 1) }), reveal('policy')) : undefined
          }
        />
      ))}
      {fault && <FaultNote fault={fault} beside="policy" />}
      <button
        type="button"
        id={policies.length === 0 ? controlId('policy') : undefined}
        onClick={() => addPolicy(page)}
      >
        Add a policy
      </button>
    </>
  );
}

function Baseline(): VNode {
  const page = usePage();
  const { options, set } = page;
  const baseline = options.baseline as string | undefined;
  return (
    <section class="card">
      <h2>Compare with</h2>
      <Radios
        id={baseline === undefined ? controlId('baseline') : 'against'}
        aria-label="Compare with"
        value={baseline !== undefined}
        onValue={(isOwn) => set({ baseline: isOwn ? untriedPolicy(page) : undefined })}
        entries={[
          [false, 'Current practice'],
          [true, 'Another policy'],
        ]}
      />
      {baseline !== undefined && <PolicyEditor title="Baseline" option="baseline" source={baseline} />}
    </section>
  );
}

function Learning(): VNode {
  return (
    <>
      <p class="help">
        The rule departs from current practice only where the gain would survive a hidden factor this strong. At a Γ of
        2×, it can double or halve the odds of an action.
      </p>
      <StrengthSliders />
      <AnyOption name="holdout" />
    </>
  );
}

function RuleLimits({ names }: { names: readonly string[] }): VNode {
  return (
    <section class="card">
      <h2>Limits on the rule</h2>
      <ColumnTicks option="ruleOn" names={names} help="With none ticked, it may read all that was known beforehand." />
      <AnyOption name="depth" />
      <AnyOption name="budget" help="Optional: an action’s largest share of the decisions, such as treat=0.2." />
    </section>
  );
}
