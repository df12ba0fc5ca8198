import { InputError } from '../model/errors.js';

/** An error as plain data, since its class would not survive the trip from a worker. */
export interface Failure {
  readonly message: string;
  readonly isBadInput?: boolean;
}

/** No work can go on, as when the disk is full. Any other error costs only the work that it struck. */
export class FatalError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A file system error's code and meaning, without the call and path that Node adds. */
export function fileFaultOf(error: unknown): string {
  return messageOf(error).split(',')[0];
}

/** A value of any kind, briefly, for a message. */
export function preview(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`;
  if (typeof value === 'function') return 'a function';
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'object' && value !== null) return `an instance of ${value.constructor?.name ?? 'no class'}`;
  return String(value);
}

export function failureOf(error: unknown): Failure {
  return { message: messageOf(error), isBadInput: error instanceof InputError };
}

export function errorOf({ message, isBadInput }: Failure): Error {
  return isBadInput ? new InputError(message) : new Error(message);
}
