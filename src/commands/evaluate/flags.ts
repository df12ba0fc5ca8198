import { type Command, InvalidArgumentError, Option } from 'commander';
import type { z } from 'zod';

import { type OptionKind, optionKinds, typedNumber } from '../../analysis/option-kinds.js';
import { flag } from '../../analysis/options.js';

/** Adds a flag for each option but `log`, which is the command's argument. */
export function addFlags(command: Command, schema: z.ZodObject): Command {
  for (const kind of optionKinds(schema)) command.addOption(optionOf(kind).helpGroup(`${kind.group ?? 'Options'}:`));
  return command;
}

function optionOf({ name, takes, isList, splitsAtCommas, choices, description, placeholder }: OptionKind): Option {
  if (takes === 'switch') return new Option(flag(name), description);
  if (choices) return new Option(`${flag(name)} <choice>`, description).choices(choices);

  const shown = placeholder ?? (takes === 'number' && isList ? 'numbers' : takes);
  const parse = takes === 'number' ? parseNumber : (text: string): string => text;
  return new Option(`${flag(name)} <${shown}>`, description).argParser<unknown>((text, earlier = []) =>
    isList
      ? [...(earlier as unknown[]), ...(splitsAtCommas ? text.split(',') : [text]).map((part) => parse(part))]
      : parse(text),
  );
}

function parseNumber(text: string): number {
  const number = typedNumber(text);
  if (Number.isNaN(number)) throw new InvalidArgumentError(`"${text}" is not a single number.`);
  return number;
}
