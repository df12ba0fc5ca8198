// Which control a message is about, and the changes that it advises.
import { typedNumber } from '../../analysis/option-kinds.js';
import { splitList } from '../../input/columns/field.js';
import { MISSING_TEXTS } from '../../input/values/notation.js';
import { itemsOf, optionValues } from '../state/choices.js';
import type { Options } from '../worker/protocol.js';
import { KINDS, optionLabel } from './labels.js';
import { type OptionMention, phrasesOf, shownValue } from './messages.js';

export interface Remedy {
  readonly label: string;
  readonly options: Options;
}

/** A value for one option. A switch has none. */
interface Advice {
  readonly option: string;
  readonly value?: string;
}

/** Advice for these adds to what is there. */
const CUMULATIVE = ['bins', 'where', 'lag', 'covariates'];
const ROLES = ['action', 'reward', 'episode', 'step', 'stop', 'terminal', 'truncated', 'weight', 'state', 'covariates'];

const mentionsIn = (message: string, columns: readonly string[]): OptionMention[] =>
  phrasesOf(message, columns).filter((phrase) => typeof phrase !== 'string');

/** The setting that the cause names, or that holds the column that it names, or else the first in the remedy. */
export function blamedFor(message: string, options: Options, columns: readonly string[]): string | undefined {
  const [cause] = message.split(/\. (?=[A-Z])/);
  const column = /(?:column|expression) "([^"]*)"/.exec(cause)?.[1];
  return (
    // The table is the data, and has no control of its own.
    mentionsIn(cause, columns).find(({ option }) => option !== 'table')?.option ??
    /\bthe (state|action|reward) \(/.exec(cause)?.[1] ??
    ROLES.find((role) => itemsOf(options[role], columns).includes(column!)) ??
    mentionsIn(message, columns).find(({ option }) => option !== 'table')?.option
  );
}

export function remediesFor(message: string, options: Options, columns: readonly string[]): Remedy[] {
  const advice: Advice[][] = [];
  for (const { option, values, isAdvised, joins } of mentionsIn(message, columns)) {
    if (joins && isAdvised && advice.length > 0) advice.at(-1)!.push({ option, value: values[0] });
    else if (isAdvised) advice.push(...(values.length > 0 ? values : [undefined]).map((value) => [{ option, value }]));
  }
  const given = advice
    .filter((parts) => parts.every((part) => isUsable(part, message, columns)))
    .map((parts) => ({
      label: parts.map(labelOf).join(', and '),
      options: Object.fromEntries(parts.map((part) => [part.option, applied(part, message, options, columns)])),
    }));
  const changes = ({ options: own }: Remedy): boolean =>
    Object.entries(own).some(([name, value]) => JSON.stringify(value) !== JSON.stringify(options[name]));
  return [...implied(message, options, columns), ...given].filter(changes);
}

/** Some values are only examples, with made-up columns or cut points. */
function isUsable({ option, value }: Advice, message: string, columns: readonly string[]): boolean {
  if (value === undefined) return KINDS.get(option)!.takes === 'switch';
  const read = value.match(/(?<=\bd\.)\w+|\b(ACTION|NAME)\b/g) ?? [];
  return read.every((column) => columns.includes(column)) && !message.includes(`${value}' for cut points`);
}

function labelOf({ option, value }: Advice): string {
  if (value === undefined) return `Turn on “${optionLabel(option)}”`;
  const [, column, cuts] = (option === 'bins' && /^(.+)=(none|q\d+)$/.exec(value)) || [];
  if (cuts) return cuts === 'none' ? `Keep “${column}” as labels` : `Group “${column}” into ${cuts.slice(1)} bands`;
  return `${optionLabel(option)}: ${shownValue(option, value).replace(/^“|”$/g, '')}`;
}

function applied({ option, value }: Advice, message: string, options: Options, columns: readonly string[]): unknown {
  const { takes, isList } = KINDS.get(option)!;
  if (value === undefined) return true;
  const typed = takes === 'number' ? typedNumber(value) : value;
  if (!CUMULATIVE.includes(option) || value === '') return isList ? [typed] : typed;
  if (option !== 'covariates') return [...new Set([...optionValues(options[option]), value])];
  const replaced = message.includes('in its place') ? columns.filter((column) => message.includes(`"${column}"`)) : [];
  return [...new Set([...withoutCovariates(options, replaced, columns), ...splitList(value)])];
}

function withoutCovariates({ covariates }: Options, names: readonly string[], columns: readonly string[]): string[] {
  const items = itemsOf(covariates, columns);
  const kept = items.filter((item) => !names.includes(item));
  return items.includes('*') ? [...kept, ...names.map((name) => `-${name}`)] : kept;
}

/** Advice whose value is the thing that the cause quotes. */
function implied(message: string, options: Options, columns: readonly string[]): Remedy[] {
  const quoted = [...message.matchAll(/"([^"]*)"/g)].map(([, text]) => text);
  const column = quoted.find((text) => columns.includes(text));
  const cell = /"([^"]*)" (?:is not a|among) /.exec(message)?.[1] ?? /the error "([^"]*)"/.exec(message)?.[1];
  const covariates = itemsOf(options.covariates, columns);
  const sheets = /the sheets (.*) could each|--sheet one of (.*)/.exec(message)?.slice(1).join('') ?? '';
  const encoding = /--encoding \(Excel writes ([\w-]+)/.exec(message)?.[1];
  const remedies = [
    cell !== undefined &&
      message.includes('in --missing-values') && {
        label: `Treat “${cell}” as missing`,
        options: { missingValues: [...optionValues(options.missingValues ?? MISSING_TEXTS), cell] },
      },
    column &&
      /add it to --covariates/i.test(message) && {
        label: `Adjust for “${column}”`,
        options: { covariates: [...covariates, column] },
      },
    column &&
      covariates.includes(column) &&
      /leave it out/i.test(message) && {
        label: `Leave out “${column}”`,
        options: { covariates: withoutCovariates(options, [column], columns) },
      },
    encoding && { label: `Read it as ${encoding}`, options: { encoding } },
    ...[...sheets.matchAll(/"([^"]*)"/g)].map(([, sheet]) => ({
      label: `Use the sheet “${sheet}”`,
      options: { sheet },
    })),
  ];
  return remedies.filter((remedy) => typeof remedy === 'object');
}
