// The analysis words its messages for the command. Here each flag becomes a setting, and each remedy a change to make.
import { typedNumber } from '../../analysis/option-kinds.js';
import { flagOf } from '../../input/options.js';
import { capitalised } from '../../report/words/terms.js';
import { choiceLabel, KINDS, optionLabel } from './labels.js';

/** A setting that a message names, perhaps with a value or a choice of them. */
export interface OptionMention {
  readonly option: string;
  readonly values: readonly string[];
  /** Whether the message advises that value. Otherwise it only says what the value is now. */
  readonly isAdvised: boolean;
  /** Whether it follows another mention at once, as part of the same advice. */
  readonly joins: boolean;
}

export type Phrase = string | OptionMention;

const OPTION_OF = new Map([...KINDS.keys()].map((name) => [flagOf(name), name]));
/** Users' text is in double quotes, and is passed over whatever it holds. */
const TEXT_OR_FLAG = /"[^"]*"|(?<![\w-])--[a-z]+(?:-[a-z]+)*/g;
const QUOTED_VALUE = /^ (?:'([^']*)'|"([^"]*)")/;
const BARE_VALUE = /^ ([^\s,;)]*[^\s,;.)])/;
/** In "give --cluster a column", "a" is no value, even if the log has a column of that name. */
const AFTER_COLUMN = /^($|[.,;)]| to | --)/;
const ADVICE = /\b(give|use|try|write|compare|as in|choose|take|group|name|correct|otherwise)\b/i;
const EITHER = new Intl.ListFormat('en-GB', { type: 'disjunction' });
const VERB = /\b(give|use|try) $/i;

/** `columns` are the log's, since a bare word after a flag is its value only if it names one. */
export function phrasesOf(message: string, columns: readonly string[] = []): Phrase[] {
  const phrases: Phrase[] = [];
  let end = 0;
  for (const { 0: token, index } of message.matchAll(TEXT_OR_FLAG)) {
    const option = OPTION_OF.get(token);
    if (!option || index < end) continue;
    const before = message.slice(end, index);
    const [values, length] = valuesAfter(option, message.slice(index + token.length), columns);
    const isSwitch = KINDS.get(option)!.takes === 'switch';
    const joins = end > 0 && /^(,? with)? $/.test(before);
    const isOrdered = VERB.test(before) || (joins && before === ' ');
    const isAdvised = isSwitch ? isOrdered || before.endsWith('with ') : ADVICE.test(sentenceUpTo(message, index));
    const verb = isSwitch ? 'turn on ' : values.length > 0 ? 'set ' : undefined;
    phrases.push(joins && before === ' ' ? ' and ' : withVerb(before, verb), { option, values, isAdvised, joins });
    if (values.length > 0)
      phrases.push(`${isOrdered ? '' : ' set'} to ${EITHER.format(values.map((value) => shownValue(option, value)))}`);
    end = index + token.length + length;
  }
  return [...phrases, message.slice(end)];
}

function sentenceUpTo(message: string, index: number): string {
  return message
    .slice(0, index)
    .replaceAll(/"[^"]*"/g, '')
    .split(/\. (?=[A-Z])/)
    .at(-1)!;
}

/** "Give --fit tables" becomes "Set Fit to Tables". */
function withVerb(before: string, verb?: string): string {
  return verb ? before.replace(VERB, (own) => (/^[A-Z]/.test(own) ? capitalised(verb) : verb)) : before;
}

/** With the length of the text that gives them. A choice may have several, as in "--date-order dmy, mdy or ymd". */
function valuesAfter(option: string, rest: string, columns: readonly string[]): [string[], number] {
  const { takes, choices } = KINDS.get(option)!;
  if (choices) {
    const choice = `(?:${choices.join('|')})(?![\\w-])`;
    const [listed = ''] = new RegExp(`^ ${choice}(?:(?:, | or )${choice})*`).exec(rest) ?? [];
    return [listed ? listed.trim().split(/, | or /) : [], listed.length];
  }
  const quoted = takes === 'text' && QUOTED_VALUE.exec(rest);
  if (quoted) return [[quoted[1] ?? quoted[2]], quoted[0].length];
  const [whole = '', word = ''] = BARE_VALUE.exec(rest) ?? [];
  const isColumn = takes === 'text' && columns.includes(word) && AFTER_COLUMN.test(rest.slice(whole.length));
  const isValue = isColumn || !Number.isNaN(typedNumber(word));
  return takes !== 'switch' && isValue ? [[word], whole.length] : [[], 0];
}

export function shownValue(option: string, value: string): string {
  const { takes } = KINDS.get(option)!;
  if (value === '') return 'none';
  return takes === 'number' ? value : `“${takes === 'choice' ? choiceLabel(option, value) : value}”`;
}

export function inPageWords(message: string, columns?: readonly string[]): string {
  return phrasesOf(message, columns)
    .map((phrase) => (typeof phrase === 'string' ? phrase : `“${optionLabel(phrase.option)}”`))
    .join('');
}
