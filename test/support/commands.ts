import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../../', import.meta.url));

const folders = [];
const children = new Set();
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

/** A new folder holding these files; an object is written as JSON. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'policy-bounds-')));
  folders.push(folder);
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content.constructor === Object ? JSON.stringify(content) : content);
  }
}

export const urlOf = (folder, name) => pathToFileURL(join(folder, name)).href;

export function filesUnder(folder) {
  if (!existsSync(folder)) return [];
  const items = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((item) => item.isFile());
  return items.map((item) => join(item.parentPath, item.name)).sort();
}

/** Every table and figure under an artifacts folder, byte for byte. */
export function outputsIn(artifacts) {
  const paths = ['tables', 'figures'].flatMap((kind) => filesUnder(join(artifacts, kind)));
  const finished = paths.filter((path) => !path.endsWith('.tmp'));
  return Object.fromEntries(finished.map((path) => [relative(artifacts, path), readFileSync(path, 'latin1')]));
}

/** A copy of the built package under `node_modules`, as npm would leave it, whose files a test may edit. */
export function installCopy(folder) {
  const root = join(folder, 'node_modules/policy-bounds');
  for (const part of ['package.json', 'dist/src', 'dist/pipelines'])
    cpSync(join(ROOT, part), join(root, part), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'));
  return root;
}

/** Waits for a condition that another thread or process brings about. */
export async function until(condition) {
  while (!(await condition())) await sleep(10);
}

export function launch(command, args, options = {}) {
  const child = spawn(command, args, options);
  children.add(child);
  const text = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (chunk) => (text[name] += chunk));
  let hasEnded = false;
  const ended = once(child, 'close').then(([code, signal]) => {
    hasEnded = true;
    children.delete(child);
    return { code, signal, ...text };
  });
  return {
    child,
    ended,
    /** Resolves with the match once the process has printed it, and fails if the process ends first. */
    async printed(pattern) {
      await until(() => hasEnded || pattern.test(text.stdout + text.stderr));
      const match = pattern.exec(text.stdout + text.stderr);
      if (!match) throw new Error(`${command} ended without printing ${pattern}: ${text.stderr}`);
      return match;
    },
    kill(signal = 'SIGKILL') {
      child.kill(signal);
      return ended;
    },
  };
}

export const mainOf = (root = ROOT) => join(root, 'dist/src/cli/main.js');

export function start(cwd, args, { root = ROOT, nodeFlags = [], env = {} } = {}) {
  return launch(process.execPath, [...nodeFlags, mainOf(root), ...args], { cwd, env: { ...process.env, ...env } });
}

export const cli = (cwd, args, options = {}) => start(cwd, args, options).ended;

/** A folder that looks like a clone, with the command on its PATH. */
export function workplace(files = {}) {
  const folder = folderWith({
    ...files,
    'bin/policy-bounds': `#!/bin/sh\nexec "${process.execPath}" "${mainOf()}" "$@"\n`,
  });
  chmodSync(join(folder, 'bin/policy-bounds'), 0o755);
  symlinkSync(join(ROOT, 'examples'), join(folder, 'examples'));
  const env = { ...process.env, PATH: `${join(folder, 'bin')}:${process.env.PATH}` };
  // Node's pipes are sockets, so bash takes itself for a remote shell and would run ~/.bashrc, which may change the PATH.
  return (script) => launch('bash', ['--norc', '-ec', script], { cwd: folder, env }).ended;
}

/** Runs `sweep.json`, and counts its events as `{ 'computed estimate': 40, ... }`. */
export async function runSweep(cwd, args = [], options = {}) {
  const result = await cli(cwd, ['run', 'sweep.json', '--events', ...args], options);
  return { ...result, counts: countsOf(eventsIn(result.stdout)) };
}

export const eventsIn = (stdout) =>
  stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export function countsOf(events) {
  const counts = {};
  for (const { type, stage, count } of events)
    if (stage) counts[`${type} ${stage}`] = (counts[`${type} ${stage}`] ?? 0) + count;
  return counts;
}

/** The stages that computed something, with how much. */
export function computedIn(counts) {
  return Object.fromEntries(
    Object.entries(counts).flatMap(([key, count]) => (key.startsWith('computed ') ? [[key.slice(9), count]] : [])),
  );
}

/**
 * An estimator that a test can steer from outside, with the same result either way. Each cell waits `pause`
 * milliseconds. While a file `hold` is beside it, every call after the first `free` writes `held-PID` and blocks.
 */
export const STEERED = `
import { existsSync, writeFileSync } from 'node:fs';
const beside = (name) => new URL(name, import.meta.url);
const wait = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
let calls = 0;
export default function steered({ model }, { k = 0, pause = 0, free = 0 }) {
  if (++calls > free && existsSync(beside('hold'))) {
    writeFileSync(beside('held-' + process.pid), '');
    while (existsSync(beside('hold'))) wait(10);
  }
  if (k === 2 && existsSync(beside('fail'))) throw new Error('no luck');
  if (pause) wait(pause);
  const [share] = model.tables[0].propensity;
  return { lower: share - k, upper: share + k };
}`;

export const steered = (parameters) => ({ name: 'steered', module: 'steered.mjs', parameters });

export const SMALL_SWEEP = {
  version: 1,
  environments: ['toy'],
  episodes: 50,
  replicates: 9,
  estimators: [{ name: 'any-confounder', gamma: [1, 2] }],
  figures: [],
};
