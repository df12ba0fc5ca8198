import { type Command, InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';

import { flag } from '../../analysis/options.js';

/** What flags need of an option's JSON Schema, with the hints that `.meta()` added to it. */
interface Described {
  readonly type?: string | readonly string[];
  readonly enum?: readonly string[];
  readonly anyOf?: readonly Described[];
  readonly allOf?: readonly Described[];
  readonly items?: Described;
  readonly description?: string;
  readonly group?: string;
  readonly placeholder?: string;
  readonly commaSeparated?: boolean;
}

/** Adds a flag for each option but `log`, which is the command's argument. */
export function addFlags(command: Command, schema: z.ZodObject): Command {
  const { properties } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  for (const [name, described] of Object.entries(properties as Record<string, Described>)) {
    if (name !== 'log') command.addOption(optionOf(name, described).helpGroup(`${described.group ?? 'Options'}:`));
  }
  return command;
}

function optionOf(name: string, described: Described): Option {
  const { description, placeholder, commaSeparated, enum: choices } = described;
  if (accepts(described, 'boolean')) return new Option(flag(name), description);
  if (choices) return new Option(`${flag(name)} <choice>`, description).choices(choices);

  const isNumber = accepts(described, 'number') || accepts(described, 'integer');
  const isList = accepts(described, 'array');
  const shown = placeholder ?? (isNumber ? (isList ? 'numbers' : 'number') : 'text');
  const parse = isNumber ? parseNumber : (text: string): string => text;
  return new Option(`${flag(name)} <${shown}>`, description).argParser<unknown>((text, earlier = []) =>
    isList
      ? [
          ...(earlier as unknown[]),
          ...(isNumber || commaSeparated ? text.split(',') : [text]).map((part) => parse(part)),
        ]
      : parse(text),
  );
}

function accepts({ type, anyOf = [], allOf = [], items }: Described, wanted: string): boolean {
  return (
    [type].flat().includes(wanted) ||
    [...anyOf, ...allOf, ...(items ? [items] : [])].some((part) => accepts(part, wanted))
  );
}

function parseNumber(text: string): number {
  if (/^(inf|infinity|∞)$/i.test(text.trim())) return Infinity;
  if (text.trim() === '' || Number.isNaN(Number(text)))
    throw new InvalidArgumentError(`"${text}" is not a single number.`);
  return Number(text);
}
