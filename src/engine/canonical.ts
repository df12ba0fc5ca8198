import { InputError } from '../model/errors.js';
import { preview } from './failure.js';

/** JSON that is equal exactly when the values are. Infinity is `1e999`, which `JSON.parse` reads back as such. */
export function canonical(value: unknown): string {
  if (value === Infinity) return '1e999';
  if (value === -Infinity) return '-1e999';
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) {
    return JSON.stringify(value);
  }
  if (Array.isArray(value)) return `[${Array.from(value, canonical).join()}]`;
  if (typeof value === 'object' && Object.getPrototypeOf(value) === Object.prototype) {
    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    fields.sort(([a], [b]) => (a < b ? -1 : 1));
    return `{${fields.map(([name, field]) => `${JSON.stringify(name)}:${canonical(field)}`).join()}}`;
  }
  throw new InputError(
    `${preview(value)} cannot be a parameter. Use numbers, text, booleans, arrays and plain objects.`,
  );
}
