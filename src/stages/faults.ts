import type { z } from 'zod';

import { InputError } from '../model/errors.js';

type Issue = z.core.$ZodIssue;
export type Path = readonly PropertyKey[];

/** Bad input at a place in a sweep, such as `estimators[0].gamma`. */
export function faultAt(path: Path, message: string): InputError {
  const place = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  return new InputError(`${place ? `${place.replace(/^\./, '')}: ` : ''}${message}.`);
}

/** The most telling of zod's issues with `input`, as a cause and a remedy. */
export function explain(issues: readonly Issue[], input: unknown, parent: Path = []): InputError {
  // A misspelt key also leaves the right one missing, and another version may differ in any way.
  const issue =
    issues.find(({ path }) => path[0] === 'version') ??
    issues.find(({ code }) => code === 'unrecognized_keys') ??
    issues[0];
  const path = [...parent, ...issue.path];
  const value = path.reduce<unknown>((inside, key) => (inside as Record<PropertyKey, unknown>)?.[key], input);

  if (issue.code === 'unrecognized_keys') {
    return faultAt([...path, issue.keys[0]], 'this key has no meaning here. Check its spelling, or remove it');
  }
  const meant = issue.code === 'invalid_union' && issue.message === 'Invalid input' && intended(issue.errors, value);
  if (meant) return explain(meant, input, path);
  const cause = issue.message
    .replace(/^Invalid (input|option|discriminator value)[:.] /, '')
    .replace(/, received \w+$/, '');
  const remedy = cause[0].toLowerCase() + cause.slice(1);
  if (value === undefined) return faultAt(path, `this is missing; ${remedy}`);
  return faultAt(path, issue.code === 'custom' ? remedy : `${brief(value)} is not valid; ${remedy}`);
}

/** The issues of the alternative that the writer had in mind. A union lists the user's own kind of a thing last. */
function intended(alternatives: readonly Issue[][], value: unknown): Issue[] | undefined {
  if (typeof value !== 'object' || value === null) return alternatives[0];
  const isOwn = 'mdp' in value || 'module' in value || (Array.isArray(value) && Array.isArray(value[0]));
  const isWrongKind = ([{ code, path }]: Issue[]): boolean =>
    path.length === 0 && (code === 'invalid_type' || code === 'invalid_value');
  return alternatives.filter((issues) => !isWrongKind(issues)).at(isOwn ? -1 : 0) ?? alternatives[0];
}

function brief(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}
