import type { Engine } from '../engine/engine.js';
import type { Hasher, InputFile } from '../input/formats/file.js';

/** All that differs between a terminal and a browser. */
export interface Platform {
  /** Opens a file that the caller did not pass in. Without it there are no others. */
  readonly openFile?: (name: string) => InputFile;
  /** The same for a policy, where a rule stays text. */
  readonly openPolicy?: (source: string) => string | InputFile;
  /** Starts a SHA-256 of rows in memory, faster than plain JavaScript does. */
  readonly createHash?: () => Hasher;
  /** What runs the cells. With one worker, all must run in the calling thread. */
  readonly createEngine: (threads: { readonly workers?: number; readonly inlineMilliseconds: number }) => Engine;
}
