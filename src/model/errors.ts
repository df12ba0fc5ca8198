/** A fault in what the user gave. The message names the cause and the remedy; the command exits 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
}
