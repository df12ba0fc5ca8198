import type { DataSummary } from '../inference/evaluation.js';
import { describeAccounting, describeCovariates } from '../input/episodes/accounting.js';
import { listed, quoted } from '../input/wording.js';
import { commandLine } from '../report/terminal/text.js';
import { followUpSentence } from '../report/words/follow-up.js';
import { fitSentence } from '../report/words/sentence.js';
import { VERSION } from './version.js';
import { ANALYSIS_VERSION, withPaths } from './analysis-file.js';
import type { Inquiry } from './inquiry.js';
import { flag } from './options.js';

export const PIPED = 'standard input';

/** How the data were understood, and all that is needed to get the same result again. */
export function summaryOf(inquiries: readonly Inquiry[]): DataSummary {
  const [first, ...others] = inquiries;
  const { data, everyPolicy, baseline, hashes } = first;
  const notes = [...everyPolicy, baseline].flatMap((policy) => policy?.notes ?? []);
  const fitted = [fitOf(first), ...others.map((inquiry) => apartSentence(inquiry, first))].join(' ');
  const names = baseNames(hashes);
  const covariates = 'episodes' in data ? data.covariateReadings : [];
  const unadjusted = 'episodes' in data ? data.unadjusted : [];
  return {
    description: [
      describeAccounting(data.accounting),
      ...(first.followUp ? [followUpSentence(first.followUp)] : []),
      fitted,
      ...describeCovariates(covariates),
      ...(unadjusted.length > 0 ? [`Not adjusted for: ${listed(unadjusted)}.`] : []),
      ...notes,
      ...first.groups.notes,
    ].join(' '),
    counts: data.accounting,
    ...('episodes' in data && { covariates }),
    files: [...hashes].map(([path, sha256]) => ({ name: path === '-' ? PIPED : names.get(path)!, sha256 })),
    rules: [...everyPolicy, baseline].flatMap((own) =>
      own?.text === undefined ? [] : { policy: own.name, rule: own.text },
    ),
    release: VERSION,
  };
}

function fitOf({ method, reason, source }: Inquiry): string {
  return fitSentence(method.family, reason, source.time);
}

function apartSentence(inquiry: Inquiry, first: Inquiry): string {
  const names = inquiry.policies.map(({ name }) => quoted(name)).join(' and ');
  const shared = inquiry.reason === 'asked' && inquiry.seesOnlyState ? '--state' : '--covariates';
  const columns =
    inquiry.data === first.data
      ? ''
      : ` A column that a policy reads is adjusted for in its fit alone, unless it is in ${shared}.`;
  return `Apart from that, for ${names}: ${fitOf(inquiry).replace(/^./, (letter) => letter.toLowerCase())}${columns}`;
}

/** The analysis with its defaults written out, since those may change, as a file and as a command. */
export function rerunOf({
  hashes,
  method,
  objective,
  settings,
  followUp,
}: Inquiry): Pick<DataSummary, 'analysis' | 'command'> {
  const names = baseNames(hashes);
  const unused = ['horizon', 'discount', 'delta'].filter((name) => !(name in method.parameters));
  const { curve, ...given } = settings;
  const resolved = {
    hidden: method.hidden,
    horizon: (followUp ?? objective).horizon,
    ...given,
    ...(curve && { horizon: curve }),
  };
  const { log, ...options } = withPaths(resolved, (path) => names.get(path)!);
  const entries = Object.entries(options).filter(([name, value]) => value !== undefined && !unused.includes(name));
  const isInMemory = typeof log === 'object';
  return {
    analysis: { version: ANALYSIS_VERSION, ...(typeof log === 'string' && { log }), ...Object.fromEntries(entries) },
    command: isInMemory ? undefined : commandFor('evaluate', { log, ...Object.fromEntries(entries) }),
  };
}

/** The options as a command that can be pasted into a POSIX shell. */
export function commandFor(name: string, { log, ...options }: Readonly<Record<string, unknown>>): string {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return commandLine([name, ...(typeof log === 'string' ? [log] : []), ...given.flatMap(wordsOf)]);
}

function wordsOf([name, value]: [string, unknown]): string[] {
  if (typeof value === 'boolean') return value ? [flag(name)] : [];
  const values = [value].flat().map((part) => (part === Infinity ? 'inf' : String(part)));
  const isNumbers = [value].flat().every((part) => typeof part === 'number');
  return (isNumbers || values.length === 0 ? [values.join()] : values).flatMap((word) => [flag(name), word]);
}

/** Only base names, since a report travels to people who need not learn the folders. Twins are told apart. */
function baseNames(hashes: Inquiry['hashes']): Map<string, string> {
  const names = new Map<string, string>();
  for (const path of hashes.keys()) {
    const base = path.replace(/^.*[/\\](?=[^/\\])|[/\\]+$/gs, '');
    let name = base;
    for (let copy = 2; [...names.values()].includes(name); copy++)
      name = base.replace(/(\.[^.]*)?(\.gz)?$/i, ` (${copy})$&`);
    names.set(path, name);
  }
  return names;
}
