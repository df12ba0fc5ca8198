// What becomes of the files that the user gives: a log, an analysis file, or the files that an analysis names.
import { analysisIn, withPaths } from '../../analysis/analysis-file.js';
import { analysisSchema, flag } from '../../analysis/options.js';
import { messageOf } from '../../engine/failure.js';
import { InputError } from '../../model/errors.js';
import { checked } from '../../model/faults.js';
import { commandLine } from '../../report/terminal/text.js';
import type { Options, Upload } from '../worker/protocol.js';
import { type Change, type Choices, logOf, NO_CHOICES, optionValues } from './choices.js';
import { pathsIn } from './errands.js';

/** A tab has about 4 GB, and a log is held by two workers, with its fits. A packed format holds more in each byte. */
const MOST_BYTES = { text: 200e6, packed: 40e6 };
const MOST_ANALYSIS_BYTES = 1e6;

export interface HandedFile {
  readonly name: string;
  readonly content: Upload['content'];
}

let lastId = 0;

export const givenFile = (file: File): HandedFile => ({ name: file.name, content: file });

export function givenFolder(files: readonly File[]): HandedFile {
  const [name] = files[0].webkitRelativePath.split('/');
  return { name, content: new Map(files.map((file) => [file.webkitRelativePath.slice(name.length + 1), file])) };
}

/** A drop can only be read during its event, so this takes hold of every entry before it waits for any. */
export async function droppedIn({ items }: DataTransfer): Promise<HandedFile[]> {
  const files = [...items].filter(({ kind }) => kind === 'file');
  return Promise.all(
    files.map(async (item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory
        ? { name: entry.name, content: new Map(await filesWithin(entry, entry)) }
        : givenFile(item.getAsFile()!);
    }),
  );
}

async function filesWithin(entry: FileSystemEntry, root: FileSystemEntry): Promise<[string, File][]> {
  const path = entry.fullPath.slice(root.fullPath.length + 1);
  if (entry.isFile) return [[path, await new Promise((...settle) => (entry as FileSystemFileEntry).file(...settle))]];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files = [];
  for (
    let batch;
    (batch = await new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle))).length > 0;
  ) {
    for (const inner of batch) files.push(...(await filesWithin(inner, root)));
  }
  return files;
}

export function missingFiles({ options, uploads }: Choices): string[] {
  return pathsIn(options).filter((path) => !Object.hasOwn(uploads, path));
}

const baseName = (path: string): string => path.replace(/[/\\]+$/, '').replace(/^.*[/\\]/s, '');

/** Takes whatever was dropped or chosen on the first step. */
export async function opening(files: readonly HandedFile[]): Promise<Change> {
  try {
    const saved = await Promise.all(files.map(analysisFrom));
    const analyses = saved.filter((options) => options !== undefined);
    const others = files.filter((_, at) => !saved[at]);
    if (analyses.length > 1) return refusing({ message: 'These are several analysis files. Open one at a time.' });
    const analysisFile = files.find((_, at) => saved[at]);
    const refusal = others.map((file) => tooLarge(file, analysisFile)).find(Boolean);
    if (refusal) return refusing(refusal);
    return (before) => {
      const [options] = analyses;
      const choices = options ? { ...NO_CHOICES, uploads: before.uploads, options, isConfirmed: true } : before;
      const isWanted = ({ name }: HandedFile): boolean => pathsIn(choices.options).map(baseName).includes(name);
      if (!options && !others.some(isWanted))
        return others.length === 1 ? startingWith(others[0]) : refusing(SEVERAL)(before);
      const filled = others.reduce(byName, { ...choices, refusal: undefined });
      return onwards(filled, before, options !== undefined);
    };
  } catch (error) {
    return refusing({ message: messageOf(error) });
  }
}

const SEVERAL = {
  message: 'Give one log at a time. Several files can be dropped together only with the analysis file that names them.',
};

const refusing =
  (refusal: Choices['refusal']): Change =>
  (choices) => ({ ...choices, step: 'data', refusal });

export function startingWith(log: HandedFile, options: Options = {}): Choices {
  const own = { ...options, ...(log.content instanceof Blob ? {} : { format: 'parquet' }) };
  const uploads = { [log.name]: { id: ++lastId, content: log.content } };
  return { ...NO_CHOICES, step: 'meaning', uploads, options: { ...own, log: log.name }, fixed: Object.keys(own) };
}

/** Files in different folders may share a name, and then only the user can tell which is which. */
function byName(choices: Choices, file: HandedFile): Choices {
  const paths = pathsIn(choices.options).filter((path) => baseName(path) === file.name);
  return paths.length === 1 ? uploading(paths[0], file)(choices) : choices;
}

/** A saved analysis runs as soon as it has its files. A file that replaces another is looked at first. */
function onwards(choices: Choices, before: Choices, isNew = false): Choices {
  const isSaved = (isNew || missingFiles(before).length > 0) && optionValues(choices.options.policy).length > 0;
  return {
    ...choices,
    isCancelled: false,
    step: missingFiles(choices).length > 0 ? 'data' : isSaved ? 'report' : 'meaning',
  };
}

const uploading =
  (path: string, { content }: HandedFile): Change =>
  (choices) => ({
    ...choices,
    isExample: choices.isExample && path !== logOf(choices.options),
    uploads: { ...choices.uploads, [path]: { id: ++lastId, content } },
  });

/** Takes a further file, under a name that does not replace another in use. `named` says what it is for. */
export function attaching(file: File, replaced: unknown, named: (name: string) => Change): Change {
  return (choices) => {
    const taken = pathsIn(choices.options).filter((path) => path !== replaced);
    let { name } = file;
    for (let copy = 2; taken.includes(name); copy++) name = file.name.replace(/(\.[^.]*)?(\.gz)?$/i, ` (${copy})$&`);
    return named(name)(uploading(name, givenFile(file))(choices));
  };
}

/** Takes a file for one that an analysis names. Its own name says its format, so the analysis then uses that. */
export function supplying(path: string, file: HandedFile): Change {
  const refusal = tooLarge(file);
  if (refusal) return refusing(refusal);
  const name = baseName(path) === file.name ? path : file.name;
  return (choices) => {
    const { log, policy } = choices.options;
    const own = { ...choices.options, log: log === path ? name : log, policy: optionValues(policy) } as Parameters<
      typeof withPaths
    >[0];
    const options = withPaths(own, (other) => (other === path ? name : other));
    return onwards(uploading(name, file)({ ...choices, options, refusal: undefined }), choices);
  };
}

/** A log may be JSON too. An analysis is a small object with a version, which names its data or a policy. */
async function analysisFrom({ name, content }: HandedFile): Promise<Options | undefined> {
  if (!/\.json$/i.test(name) || !(content instanceof Blob) || content.size > MOST_ANALYSIS_BYTES) return undefined;
  const text = await content.text();
  const isObject = /^\s*\{/.test(text) && !/\}\s*\n\s*\{/.test(text);
  if (!isObject || !/"version"\s*:/.test(text) || !/"(log|table|policy)"\s*:/.test(text)) return undefined;
  const stored = await analysisIn({ name, bytes: () => new TextEncoder().encode(text) });
  const options = checked(analysisSchema.partial(), stored, ([option]) => `${name}: ${flag(String(option))}`);
  if (typeof options.log === 'object')
    throw new InputError(`${name} holds its own rows. Save those as a file, and name it as the log.`);
  return logOf(options) === undefined ? { ...options, log: '-' } : options;
}

function tooLarge({ name, content }: HandedFile, analysis?: HandedFile): Choices['refusal'] {
  const size = (content instanceof Blob ? [content] : [...content.values()]).reduce((sum, part) => sum + part.size, 0);
  const isPacked = !(content instanceof Blob) || /\.(gz|parquet|pq|xls[xm])$/i.test(name);
  const most = isPacked ? MOST_BYTES.packed : MOST_BYTES.text;
  if (size <= most) return undefined;
  return {
    message: `“${name}” is ${Math.ceil(size / 1e6)} MB, and a browser tab can take ${most / 1e6} MB in this format. The command can read it:`,
    command: commandLine(
      analysis ? ['evaluate', '--analysis', analysis.name, '--report', 'report.html'] : ['describe', name],
    ),
  };
}
