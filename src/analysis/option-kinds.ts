// What each option takes, read from its schema. The command's flags and the page's controls are both made from this.
import * as z from 'zod';

export interface OptionKind {
  readonly name: string;
  readonly takes: 'switch' | 'choice' | 'number' | 'text';
  readonly isList: boolean;
  /** Whether commas separate the items of a list. In an expression they do not. */
  readonly splitsAtCommas: boolean;
  readonly choices?: readonly string[];
  readonly description?: string;
  readonly group?: string;
  readonly placeholder?: string;
}

/** An option's JSON Schema, with the hints that `.meta()` added to it. */
interface Described extends Pick<OptionKind, 'description' | 'group' | 'placeholder'> {
  readonly type?: string | readonly string[];
  readonly enum?: readonly string[];
  readonly anyOf?: readonly Described[];
  readonly allOf?: readonly Described[];
  readonly items?: Described;
  readonly commaSeparated?: boolean;
}

/** Every option but `log`, which is what they are applied to. */
export function optionKinds(schema: z.ZodObject): OptionKind[] {
  const { properties } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return Object.entries(properties as Record<string, Described>).flatMap(([name, described]) => {
    const { description, group, placeholder, commaSeparated = false, enum: choices } = described;
    const isNumber = accepts(described, 'number') || accepts(described, 'integer');
    const takes = accepts(described, 'boolean') ? 'switch' : choices ? 'choice' : isNumber ? 'number' : 'text';
    const isList = accepts(described, 'array');
    const splitsAtCommas = isList && (isNumber || commaSeparated);
    return name === 'log' ? [] : { name, takes, isList, splitsAtCommas, choices, description, group, placeholder };
  });
}

function accepts({ type, anyOf = [], allOf = [], items }: Described, wanted: string): boolean {
  return (
    [type].flat().includes(wanted) ||
    [...anyOf, ...allOf, ...(items ? [items] : [])].some((part) => accepts(part, wanted))
  );
}

/** NaN unless the text is one number, or infinity. */
export function typedNumber(text: string): number {
  if (/^(inf|infinity|∞)$/i.test(text.trim())) return Infinity;
  return text.trim() === '' ? NaN : Number(text);
}
