import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import * as rx from 'rxjs';

import { analysisText } from '../../../analysis/analysis-file.js';
import { commandFor } from '../../../analysis/provenance.js';
import { evaluationCsv, evaluationJson } from '../../../report/export.js';
import { logOf } from '../../state/choices.js';
import { analysing, askedOf } from '../../state/errands.js';
import { inPageWords } from '../../words/messages.js';
import type { Update } from '../../worker/protocol.js';
import { usePage } from '../context.js';
import { FaultNote } from '../field.js';
import { Copyable } from '../inputs.js';
import { RunStatus } from './report.js';

interface Saved {
  readonly title: string;
  readonly about: string;
  readonly file: string;
  /** Absent until there is something to save. A stream is made by a worker. */
  readonly content?: () => BlobPart | rx.Observable<Update<Blob>>;
}

export function SaveStep(): VNode {
  const { choices, options, analysed, faults, order } = usePage();
  const findings = faults.length === 0 && analysed.isOver ? analysed.value : undefined;
  const log = logOf(options)!;
  const stem = log.replace(/^.*[/\\]/s, '').replace(/(\.\w+)?(\.gz)?$/i, '');
  const asked = askedOf(choices);
  const policy = findings?.learned?.policy;
  const policyFile = `${stem}-policy.${findings?.learned?.isRule === false ? 'csv' : 'txt'}`;
  const files: (Saved | false)[] = [
    {
      title: 'Report',
      about: 'One page for a reviewer, which opens anywhere and prints.',
      file: `${stem}-report.html`,
      content: findings && (() => findings.report!),
    },
    choices.isLearning && {
      title: 'Policy',
      about: 'The learned policy if it was certified, and otherwise current practice.',
      file: policyFile,
      content: findings && (() => policy!),
    },
    {
      title: 'Table',
      about: 'The bounds at each Γ and Δ, for a spreadsheet, R or Python.',
      file: `${stem}-bounds.csv`,
      content: findings && (() => evaluationCsv(findings.evaluation)),
    },
    {
      title: 'Figures',
      about: 'Each plot as SVG, with its Vega-Lite specification.',
      file: `${stem}-figures.zip`,
      content:
        findings &&
        (() => order('figures', { options: { evaluation: findings.evaluation }, uploads: choices.uploads })),
    },
    !choices.isLearning && {
      title: 'Analysis file',
      about: 'Your choices, without the data. It opens here, or with the command.',
      file: `${stem}-analysis.json`,
      content: () => analysisText(asked as never),
    },
    {
      title: 'Whole result',
      about: 'Every number in the report, for a program to read.',
      file: `${stem}-result.json`,
      content: findings && (() => findings.learned?.json ?? evaluationJson(findings.evaluation)),
    },
    !choices.isLearning && {
      title: 'Details',
      about: 'Bounds for each episode or state. As private as the log itself.',
      file: `${stem}-details.csv`,
      content: findings && (() => order('details', analysing(choices))),
    },
    choices.isExample === true && {
      title: 'Example log',
      about: 'The made-up data, to try the command on.',
      file: log,
      content: () => choices.uploads[log].content as Blob,
    },
  ];
  return (
    <div class="narrow">
      <div class="title">
        <h1>Save your work</h1>
        <p>The page keeps nothing once it is closed.</p>
      </div>
      <div class="stack">
        {faults.map((fault) => (
          <FaultNote fault={fault} />
        ))}
        {!findings && <RunStatus />}
        <section class="card">
          <h2>Files</h2>
          <ul class="saves">{files.map((saved) => saved && <SaveRow key={saved.title} {...saved} />)}</ul>
        </section>
        <section class="card">
          <h2>The same from a terminal</h2>
          <p class="help">Run it in the folder that holds the data. It is quoted for bash or zsh.</p>
          <Copyable
            what="command"
            text={commandFor(choices.isLearning ? 'improve' : 'evaluate', { ...asked, report: 'report.html' })}
          />
        </section>
      </div>
    </div>
  );
}

function SaveRow({ title, about, file, content }: Saved): VNode {
  const [making, setMaking] = useState<rx.Observable<Update<BlobPart>>>();
  const [fault, setFault] = useState<string>();
  useEffect(() => {
    const subscription = making?.pipe(rx.last()).subscribe((update) => {
      if (update.value !== undefined) download(file, update.value);
      setFault(update.fault);
      setMaking(undefined);
    });
    return () => subscription?.unsubscribe();
  }, [making]);
  const save = (): void => {
    const made = content!();
    if (!rx.isObservable(made)) download(file, made);
    else if (!making) setMaking(made);
  };
  return (
    <li>
      <span class="kind" aria-hidden="true">
        {file.split('.').at(-1)}
      </span>
      <div>
        <b>{title}</b>
        <p class="help">{about}</p>
        {fault && (
          <p class="fault" role="alert">
            {inPageWords(fault)}
          </p>
        )}
      </div>
      <button
        type="button"
        class={title === 'Report' ? 'primary' : ''}
        disabled={!content}
        aria-label={`Save the ${title.toLowerCase()}`}
        onClick={save}
      >
        {making ? 'Making…' : 'Save'}
      </button>
    </li>
  );
}

function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  // The browser may still be asking where to put it.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
}
