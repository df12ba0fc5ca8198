import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { openFile, openPolicy } from '../../src/commands/open-file.js';
import { readLog } from '../../src/input/log.js';
import { applyPolicy, readPolicy } from '../../src/input/policy.js';
import { CENSORED, END } from '../../src/model/episodes.js';
import { InputError } from '../../src/model/errors.js';
import { AS_LOGGED } from '../../src/model/policy.js';

const folder = mkdtempSync(join(tmpdir(), 'policy-bounds-input-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

/** Writes a file of this name in a folder of its own. */
export function saved(content, name = 'log.csv') {
  const file = join(mkdtempSync(join(folder, 'case-')), name);
  writeFileSync(file, content);
  return file;
}

/** Lines from an indented template. */
export function csv(text) {
  return `${text.trim().replace(/\n +/g, '\n')}\n`;
}

export function logOf(text, options = {}) {
  return logAt(saved(csv(text)), options);
}

/** Each episode as its rows: `state action reward next`, with `@step` before a row that follows a gap. */
export function story({ episodes, labels }) {
  const { episodeStart, state, action, reward, next, step } = episodes;
  const nextLabel = (code) => (code === END ? 'END' : code === CENSORED ? '?' : labels.states[code]);
  return Array.from(episodeStart.subarray(1), (end, episode) =>
    Array.from({ length: end - episodeStart[episode] }, (_, at) => {
      const row = episodeStart[episode] + at;
      const gap = step[row] === (at === 0 ? 0 : step[row - 1] + 1) ? '' : `@${step[row]} `;
      return `${gap}${labels.states[state[row]]} ${labels.actions[action[row]]} ${reward[row]} ${nextLabel(next[row])}`;
    }).join(' | '),
  );
}

export async function storyOf(text, options = {}) {
  return story(await logOf(text, options));
}

/** Each step's rule as `state: action`, with probabilities where they are not 1. */
export function choices({ rules }, labels) {
  return rules.map(({ stateStart, action, probability }) =>
    labels.states
      .map((label, state) => {
        const entries = [...action.keys()].slice(stateStart[state], stateStart[state + 1]).map((at) => {
          const name = action[at] === AS_LOGGED ? '*' : labels.actions[action[at]];
          return probability[at] === 1 ? name : `${name} ${probability[at]}`;
        });
        return `${label}: ${entries.join(' + ') || '-'}`;
      })
      .join('; '),
  );
}

export function refuses(t, reading, message) {
  return t.throwsAsync(reading, { instanceOf: InputError, message });
}

export function logAt(path, options = {}) {
  return readLog(openFile(path), options);
}

/** A rule, or the file at a path, applied to a log or to labels. */
export async function policyOn(source, data, options = {}) {
  return applyPolicy(await readPolicy(openPolicy(source)), data, options);
}
