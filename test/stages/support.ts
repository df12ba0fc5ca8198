import { from, lastValueFrom } from 'rxjs';

import { runOn } from '../../src/engine/engine.js';
import { createEngine } from '../../src/engine/node/engine.js';
import { buildEnvironment, confound, ownEstimator } from '../../src/stages/index.js';
import { folderWith, urlOf } from '../support/commands.js';

export const confounded = (...names) =>
  from(names.map((name) => (typeof name === 'string' ? { name } : name))).pipe(buildEnvironment(), confound());

export async function rowsOf(stream, options = {}) {
  const engine = createEngine({ workers: 1, ...options });
  try {
    return (await lastValueFrom(stream.pipe(runOn(engine)))).rows;
  } finally {
    await engine.close();
  }
}

export const estimatorFrom = (source) => ownEstimator(urlOf(folderWith({ 'own.mjs': source }), 'own.mjs'));

export const isClose = (actual, expected, tolerance = 1e-12) => Math.abs(actual - expected) <= tolerance;
