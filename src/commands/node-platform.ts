import { createHash } from 'node:crypto';

import type { Platform } from '../analysis/platform.js';
import { createEngine } from '../engine/node/engine.js';
import { openFile, openPolicy } from './open-file.js';

/** Files by their paths, and threads. The engine has no cache, so users' data never reach the disk. */
export const NODE: Platform = { openFile, openPolicy, createHash: () => createHash('sha256'), createEngine };
