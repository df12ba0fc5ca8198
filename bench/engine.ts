import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { firstValueFrom } from 'rxjs';

import { createEngine } from '../src/engine/node/engine.js';
import { exported } from '../src/engine/modules.js';
import { task } from '../src/engine/task.js';
import type { Sweep } from '../src/commands/run/sweep/schema.js';

const MAIN = fileURLToPath(new URL('../src/cli/main.js', import.meta.url));

/** Seconds for `run paper`, first with an empty cache and then with a full one. */
export function warmAgainstCold(): Promise<{ cold: number; warm: number; share: number }> {
  return inScratchFolder(async (folder) => {
    const cold = await secondsToRun(folder, 'paper');
    const warm = await secondsToRun(folder, 'paper');
    return { cold, warm, share: warm / cold };
  });
}

/** Microseconds that the command spends on a cell whose estimator does nothing, over two million of them. */
export function overheadPerCell(): Promise<{ cold: number; warm: number }> {
  return inScratchFolder(async (folder) => {
    const k = Array.from({ length: 40 }, (_, at) => at);
    const estimators = [{ name: 'idle', module: 'idle.mjs', parameters: { k } }];
    const sweep: Sweep = {
      version: 1,
      environments: ['toy'],
      episodes: 10,
      datasets: 100,
      replicates: 499,
      estimators,
      figures: [],
    };
    writeFileSync(join(folder, 'idle.mjs'), 'export default (_, { k }) => ({ lower: k, upper: k });');
    writeFileSync(join(folder, 'sweep.json'), JSON.stringify(sweep));
    const perCell = async (): Promise<number> =>
      (1e6 * (await secondsToRun(folder, 'sweep.json', '--workers', '1'))) / (k.length * 100 * 500);
    return { cold: await perCell(), warm: await perCell() };
  });
}

/**
 * Milliseconds for each task that does nothing, through a worker process and a `redis-server` from the PATH: the round
 * trip of one task at a time, and the pace when many are waiting.
 */
export function queueOverheadPerTask(tasks = 500): Promise<{ roundTrip: number; pipelined: number }> {
  return inScratchFolder(async (folder) => {
    const port = await freePort();
    const url = `redis://127.0.0.1:${port}`;
    writeFileSync(join(folder, 'idle.mjs'), 'export default (value) => value;');
    const fn = exported(pathToFileURL(join(folder, 'idle.mjs')));
    const processes: ChildProcess[] = [];
    const serve = (ready: string, command: string, ...args: string[]): Promise<unknown> =>
      new Promise((resolve, reject) => {
        const child = spawn(command, args, { cwd: folder }).on('error', reject);
        child.on('exit', () => reject(new Error(`${command} ended early`)));
        for (const stream of [child.stdout, child.stderr])
          stream.on('data', (text) => String(text).includes(ready) && resolve(child));
        processes.push(child);
      });
    try {
      await serve('Ready to accept', 'redis-server', '--bind', '127.0.0.1', '--port', String(port), '--save', '');
      await serve(
        'Taking tasks',
        process.execPath,
        MAIN,
        'worker',
        '--queue',
        url,
        '--workers',
        '1',
        '--module',
        'idle.mjs',
      );
      const engine = createEngine({ queue: { url } });
      const send = (params: number): Promise<unknown> =>
        firstValueFrom(engine.get(task({ stage: 'idle', fn, params })));
      const ids = Array.from({ length: tasks }, (_, at) => at);
      await Promise.all(ids.map(send));
      const roundTrip = await seconds(async () => {
        for (const id of ids) await send(id);
      });
      const pipelined = await seconds(() => Promise.all(ids.map(send)));
      await engine.close();
      return { roundTrip: (1000 * roundTrip) / tasks, pipelined: (1000 * pipelined) / tasks };
    } finally {
      for (const child of processes) child.kill();
    }
  });
}

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

function secondsToRun(cwd: string, ...args: string[]): Promise<number> {
  return seconds(async () => {
    const [code] = (await once(spawn(process.execPath, [MAIN, 'run', ...args], { cwd, stdio: 'ignore' }), 'exit')) as [
      number,
    ];
    if (code !== 0) throw new Error(`policy-bounds run ${args.join(' ')} exited with ${code}`);
  });
}

async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'policy-bounds-bench-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
