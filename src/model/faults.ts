import type { z } from 'zod';

import { InputError } from './errors.js';

type Issue = z.core.$ZodIssue;
export type Path = readonly PropertyKey[];

/** A place in a file, such as `estimators[0].gamma`. */
function placeInFile(path: Path): string {
  return path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
    .join('')
    .replace(/^\./, '');
}

export function faultAt(path: Path, message: string, nameOf = placeInFile): InputError {
  const place = nameOf(path);
  return new InputError(`${place}${place === '' ? '' : /^(must|is) /.test(message) ? ' ' : ': '}${message}.`);
}

/** The parsed input, or an error with the most telling cause and its remedy. `nameOf` says where that lies. */
export function checked<T>(schema: z.ZodType<T>, input: unknown, nameOf = placeInFile): T {
  const { data, error } = schema.safeParse(input);
  if (error) throw faultAt(...explain(error.issues, input), nameOf);
  return data;
}

function explain(issues: readonly Issue[], input: unknown, parent: Path = []): [Path, string] {
  // A misspelt key also leaves the right one missing, and another version may differ in any way.
  const issue =
    issues.find(({ path }) => path[0] === 'version') ??
    issues.find(({ code }) => code === 'unrecognized_keys') ??
    issues[0];
  const path = [...parent, ...issue.path];
  const value = path.reduce<unknown>((inside, key) => (inside as Record<PropertyKey, unknown>)?.[key], input);

  if (issue.code === 'unrecognized_keys') {
    return [[...path, issue.keys[0]], 'there is no such option here. Check its spelling, or remove it'];
  }
  const meant = issue.code === 'invalid_union' && issue.message === 'Invalid input' && intended(issue.errors, value);
  if (meant) return explain(meant, input, path);
  const cause = issue.message
    .replace(/^Invalid (input|option|discriminator value)[:.] /, '')
    .replace(/, received \w+$/, '');
  const remedy = cause[0].toLowerCase() + cause.slice(1);
  if (issue.code === 'custom' || /^(must|is) /.test(remedy)) return [path, remedy];
  return [path, `${value === undefined ? 'this is missing' : `${brief(value)} is not valid`}; ${remedy}`];
}

/** The issues of the alternative that the writer had in mind. A union lists lists, and the user's own kind, last. */
function intended(alternatives: readonly Issue[][], value: unknown): Issue[] | undefined {
  if (typeof value !== 'object' || value === null) return alternatives[0];
  const isOwn = 'mdp' in value || 'module' in value || Array.isArray(value);
  const isWrongKind = ([{ code, path }]: Issue[]): boolean =>
    path.length === 0 && (code === 'invalid_type' || code === 'invalid_value');
  return alternatives.filter((issues) => !isWrongKind(issues)).at(isOwn ? -1 : 0) ?? alternatives[0];
}

function brief(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}
