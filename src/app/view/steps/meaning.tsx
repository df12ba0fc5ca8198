import type { VNode } from 'preact';

import { choosing, logOf, type RowKind, rowKindOf, takingRowsAs } from '../../state/choices.js';
import { givenFile, supplying } from '../../state/opening.js';
import { FILE_HEADING, FILE_OPTIONS } from '../../words/labels.js';
import { AnyOption, OptionGroup, OtherOptions } from '../any-option.js';
import { ColumnPicker, ColumnTicks } from '../column-pickers.js';
import { usesOf } from '../columns.js';
import { ColumnsTable } from '../columns-table.js';
import { usePage } from '../context.js';
import { FaultNote, OptionField } from '../field.js';
import { FileButton, Radios } from '../inputs.js';
import { HowItWasRead, Onward, ProgressBar } from '../status.js';

const ROW_KINDS: readonly (readonly [RowKind, string, string])[] = [
  ['decision', 'One decision', 'Each case has one row, with its outcome.'],
  ['follow-up', 'One, with follow-up', 'Each is followed to an event, or until lost.'],
  ['panel', 'A step of a history', 'Each has a row for every visit or day.'],
  ['wide', 'A whole history', 'Columns repeat, as in dose_1, dose_2.'],
  ['table', 'A count', 'How often each outcome followed.'],
];

/** The options that each kind of row asks about. */
const ASKED: Record<RowKind, readonly string[]> = {
  decision: [],
  'follow-up': ['stop', 'terminal'],
  panel: ['episode', 'step', 'terminal', 'episodeEnd'],
  wide: [],
  table: ['initial', 'weight'],
};

const OF_WHAT_FOLLOWED = ['reward', 'stop', 'terminal', 'truncated'];

export function MeaningStep(): VNode {
  const { choices, options, description, columns, change, set } = usePage();
  if (!description) return <Unread />;
  const row = rowKindOf(choices, columns);
  const isLower = Boolean(options.minimise || options.minimize);
  const known = row === 'table' ? ['state'] : ['covariates', 'state'];
  return (
    <>
      <Title>
        {choices.isConfirmed
          ? 'Your answers say how the log is read.'
          : 'The four questions below have suggested answers. Check each one, then confirm them.'}
      </Title>
      <div class="split">
        <div class="stack">
          <section class="card">
            <h2>What is a row?</h2>
            <OptionField option="wide" label={false}>
              {({ id }) => (
                <Radios
                  id={id}
                  aria-label="What is a row?"
                  value={row}
                  onValue={(own) => change(takingRowsAs(own, columns))}
                  entries={ROW_KINDS}
                />
              )}
            </OptionField>
            <RowFields row={row} />
          </section>
          <section class="card">
            <h2>What was decided?</h2>
            <ColumnPicker
              option="action"
              help="The treatment, offer or other choice that a new policy would make differently."
            />
          </section>
          <section class="card">
            <h2>What counts as good?</h2>
            <ColumnPicker
              option="reward"
              isTest
              help={row === 'panel' ? 'It is added up over each history.' : undefined}
            />
            <div class="fields">
              <OptionField option="minimise" label={false}>
                {({ id }) => (
                  <>
                    <span class="label">Which way is better</span>
                    <Radios
                      id={id}
                      aria-label="Which way is better"
                      value={isLower}
                      onValue={(own) => set({ minimise: own || undefined, minimize: undefined })}
                      entries={[
                        [false, 'Higher is better'],
                        [true, 'Lower is better'],
                      ]}
                    />
                  </>
                )}
              </OptionField>
              <AnyOption name="outcome" help="Optional, such as “recovery”." />
            </div>
          </section>
          <section class="card">
            <h2>What was known beforehand?</h2>
            {row !== 'table' && <Known />}
            <ColumnPicker
              option="state"
              label={row === 'table' ? 'State' : 'State (optional)'}
              none="None"
              help="A label that sums up the situation at each decision, if the log has one."
            />
          </section>
          <OtherOptions
            shown={[
              ...ASKED[row],
              ...known,
              ...(options.initial === undefined ? ['initial'] : []),
              'wide',
              'action',
              'reward',
              'minimise',
              'outcome',
            ]}
          />
        </div>
        <div class="stack beside">
          <HowItWasRead />
          <ColumnsTable />
        </div>
      </div>
      <Onward
        label={choices.isConfirmed ? 'Choose a policy' : 'Confirm, and choose a policy'}
        onNext={() => change(choosing({ isConfirmed: true, step: 'policy' }))}
      />
    </>
  );
}

function Title({ children }: { children?: string }): VNode {
  return (
    <div class="title">
      <h1>
        What does <bdi>{logOf(usePage().options)}</bdi> record?
      </h1>
      {children && <p>{children}</p>}
    </div>
  );
}

function RowFields({ row }: { row: RowKind }): VNode | null {
  const controls: Record<string, VNode> = {
    episode: <ColumnPicker option="episode" none="No column" help="Rows with the same value make one episode." />,
    step: <ColumnPicker option="step" none="The order of the file" help="A number or a date." />,
    stop: <ColumnPicker option="stop" help="How long each was followed, in any unit." />,
    terminal: (
      <ColumnPicker
        option="terminal"
        none="No column says"
        isTest
        help={row === 'panel' ? 'The rows after which nothing follows.' : 'The event. All others were lost from view.'}
      />
    ),
    episodeEnd: <AnyOption name="episodeEnd" help="What it means when an episode stops with no such mark." />,
    weight: <ColumnPicker option="weight" label="Count" none="The column “weight”" />,
  };
  if (ASKED[row].length === 0) return null;
  return (
    <div class="fields" key={row}>
      {ASKED[row].map((name) => controls[name] ?? <AnyOption name={name} />)}
    </div>
  );
}

function Known(): VNode {
  const page = usePage();
  const { description } = page;
  const { roles } = description!.suggestion;
  const uses = usesOf(page);
  const later = roles.filter(({ role }) => role === 'later');
  const names = roles
    .map(({ name }) => name)
    .filter((name) => name !== '' && uses(name).every((use) => use === 'covariates'));
  const ticked = roles.filter(({ name, role }) => {
    const own = uses(name);
    return own.includes('covariates') && (role === 'later' || own.some((use) => OF_WHAT_FOLLOWED.includes(use)));
  });
  return (
    <>
      <ColumnTicks
        option="covariates"
        names={names}
        help="Tick all that was known when deciding, and nothing that was recorded after."
        noteOn={(name) => (later.some((own) => own.name === name) ? 'looks later' : undefined)}
      />
      {ticked.map(({ name, role, reason }) => (
        <p class="check" role="status">
          <b>Check:</b> “<bdi>{name}</bdi>” looks recorded after the decision
          {role === 'later' && reason && ` (${reason})`}. If it was, adjusting for it biases the verdict.
        </p>
      ))}
    </>
  );
}

/** Until the file's columns are known, all that can be chosen is how to read it. */
function Unread(): VNode {
  const { described, faults, options, change } = usePage();
  const [fault] = faults;
  return (
    <div class="narrow">
      <Title />
      <section class="card others">
        <h2>{fault ? 'The file could not be read' : 'Looking at the columns'}</h2>
        {!fault && <ProgressBar progress={described.progress} idle="Opening the file" />}
        {fault && !FILE_OPTIONS.includes(fault.option!) && <FaultNote fault={{ message: fault.message }} />}
        <OptionGroup heading={FILE_HEADING} names={FILE_OPTIONS} />
        <FileButton onFiles={([file]) => change(supplying(logOf(options)!, givenFile(file)))}>
          Choose another file
        </FileButton>
      </section>
    </div>
  );
}
