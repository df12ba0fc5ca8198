import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { EXAMPLES, openingExample } from '../../examples.js';
import { choosing, logOf, NO_CHOICES } from '../../state/choices.js';
import { pathsIn } from '../../state/errands.js';
import {
  droppedIn,
  type HandedFile,
  givenFile,
  givenFolder,
  missingFiles,
  opening,
  supplying,
} from '../../state/opening.js';
import { inPageWords } from '../../words/messages.js';
import { usePage } from '../context.js';
import { Copyable, FileButton } from '../inputs.js';

export function DataStep(): VNode {
  const { choices, change } = usePage();
  const { refusal } = choices;
  const [isOver, setOver] = useState(false);
  const take = (files: HandedFile[]): void => void opening(files).then(change);
  const onDrop = ({ dataTransfer }: DragEvent): void => {
    setOver(false);
    if (dataTransfer?.files.length) void droppedIn(dataTransfer).then(take);
  };
  return (
    <div onDragOver={() => setOver(true)} onDragLeave={() => setOver(false)} onDrop={onDrop}>
      <div class="hero">
        <div>
          <h1>Would a new policy really do better?</h1>
          <p>
            Bring a log of past decisions. See how good or bad a new policy could be, and how strong a factor that
            nobody recorded would have to be to change the verdict.
          </p>
          <p class="help">Everything runs inside this one file. Your browser blocks it from making any connection.</p>
        </div>
        <div class={`drop ${isOver ? 'is-over' : ''}`}>
          <h2>Drop your log here</h2>
          <p class="help">
            CSV, Excel, Parquet or JSON, gzipped or not.
            <br />A saved analysis file opens here too.
          </p>
          <FileButton look="button primary" multiple onFiles={(files) => take(files.map(givenFile))}>
            Choose a file
          </FileButton>
          <FileButton look="link" isFolder onFiles={(files) => take([givenFolder(files)])}>
            or a folder of Parquet parts
          </FileButton>
          {refusal && (
            <div class="fault" role="alert">
              <p>{inPageWords(refusal.message)}</p>
              {refusal.command && <Copyable text={refusal.command} what="command" />}
            </div>
          )}
        </div>
      </div>
      {logOf(choices.options) !== undefined && <FilesInUse />}
      <h2 class="rule">Or try an example with made-up data</h2>
      <div class="examples">
        {EXAMPLES.map((example) => (
          <button type="button" class="card" onClick={() => void openingExample(example).then(change)}>
            <svg viewBox="0 0 140 40" aria-hidden="true">
              <path d={example.sketch} />
            </svg>
            <small>{example.kind}</small> <b>{example.question}</b> <span>{example.about}</span>
          </button>
        ))}
      </div>
    </div>
  );
}

function FilesInUse(): VNode {
  const { choices, options, change } = usePage();
  const missing = missingFiles(choices);
  return (
    <section class="card files">
      <h2>{missing.length > 0 ? 'This analysis needs its files' : 'In use'}</h2>
      <p class="help">
        {missing.length > 0
          ? 'A page can open only the files that you hand it. Drop them above, or choose each.'
          : 'Replacing a file keeps all your choices.'}
      </p>
      <ul>
        {pathsIn(options).map((path) => {
          const [name, verb] = [path === '-' ? 'The log' : path, missing.includes(path) ? 'Choose' : 'Replace'];
          return (
            <li key={path} class={missing.includes(path) ? 'is-wrong' : 'is-right'}>
              <bdi>{name}</bdi>
              <FileButton aria-label={`${verb} ${name}`} onFiles={([file]) => change(supplying(path, givenFile(file)))}>
                {verb}
              </FileButton>
            </li>
          );
        })}
      </ul>
      <div class="inline">
        {missing.length === 0 && (
          <button
            type="button"
            class="primary"
            onClick={() => change(choosing({ step: 'meaning', refusal: undefined }))}
          >
            Carry on
          </button>
        )}
        <button type="button" onClick={() => change(() => NO_CHOICES)}>
          Start again
        </button>
      </div>
    </section>
  );
}
