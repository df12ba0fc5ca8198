import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { z } from 'zod';

import { tabulated } from '../../src/environments/mdp.js';
import { evaluate, PARAMETERS, reportPage } from '../../src/index.js';
import {
  cli,
  computedIn,
  folderWith,
  installCopy,
  launch,
  ROOT,
  outputsIn,
  runSweep,
  writeFiles,
} from '../support/commands.js';
import { near } from '../support/models.js';

/** A toy: the mean first reward of the policy's action, give or take `slope` for each doubling of Γ. */
const shrugging = (z, PARAMETERS) => ({
  name: 'shrug',
  parameters: { gamma: PARAMETERS.gamma, slope: z.number().describe('how fast it widens') },
  needs: { episodes: true },
  hidden: 'lasting',
  family: 'tables',
  assumptions: ({ slope = 0.1 }) => [`moves a value by ${slope} for each doubling`],
  fit: (sample) => sample,
  bound({ episodes: { episodeStart, action, reward }, counts }, { policy, gamma, side, slope = 0.1 }) {
    const [chosen] = policy.rules[0].action;
    let [total, rows] = [0, 0];
    episodeStart.subarray(0, -1).forEach((row, episode) => {
      const count = chosen < 0 || action[row] === chosen ? (counts?.[episode] ?? 1) : 0;
      total += count * reward[row];
      rows += count;
    });
    return { value: total / rows + (side === 'lower' ? -slope : slope) * Math.min(99, Math.log2(gamma)) };
  },
});

/** Of 500 rows each, action a pays 1 in 400 and action b in 200. */
const log = tabulated(1000, (row) => ({
  state: 'x',
  action: row < 500 ? 'a' : 'b',
  reward: Number(row < 400 || row >= 800),
}));

test("a user's own method works in evaluate, with its parameter, an interval and a report", async (t) => {
  const method = shrugging(z, PARAMETERS);
  const result = await evaluate({ log, policy: 'always a', gamma: 2, slope: 0.05 }, { method, surface: true });
  const [{ lower, ciLower, gain }] = result.bounds;
  near(t, lower, 0.75);
  near(t, gain.lower, 0.15);
  near(t, lower - ciLower, 1.96 * Math.sqrt((0.8 * 0.2) / 500), 0.012);
  near(t, result.verdicts[0].tippingGamma, 16, 1e-3);
  t.regex(await reportPage(result), /moves a value by 0.05 for each doubling/);
  await t.throwsAsync(evaluate({ log, policy: 'always a', delta: 2 }, { method }), {
    message: /cannot be used with --delta/,
  });
});

const SOURCE = `import { z } from 'zod';
  import { PARAMETERS } from '../parameters.js';
  export const shrug = { ...(${String(shrugging)})(z, PARAMETERS), module: import.meta.url, option: { name: 'shrug', help: 'a toy' } };`;

test('a folder and one line add a method to the command, the report, sweeps and the cache', async (t) => {
  const folder = folderWith({
    'log.jsonl': log.map((row) => JSON.stringify(row)).join('\n'),
    'sweep.json': {
      version: 1,
      environments: ['toy'],
      episodes: 200,
      replicates: 4,
      estimators: [{ name: 'shrug', gamma: 2, slope: [0, 1] }, { name: 'fqe' }],
      figures: [],
    },
  });
  const root = installCopy(folder);
  const methods = join(root, 'dist/src/methods');
  writeFiles(methods, { 'shrug/method.js': SOURCE });
  const registry = readFileSync(join(methods, 'index.js'), 'utf8');
  writeFileSync(join(methods, 'index.js'), `${registry}\nMETHODS.push((await import('./shrug/method.js')).shrug);`);
  await launch(process.execPath, [join(ROOT, 'scripts/bundle-command.js')], { cwd: root }).ended;

  const flags = ['--policy', 'always a', '--shrug', '--slope', '0.2', '--json', '--report', 'report.html'];
  const { stdout, stderr } = await cli(folder, ['evaluate', 'log.jsonl', ...flags], { root });
  t.not(stdout, '', stderr);
  near(t, JSON.parse(stdout).verdicts[0].tippingGamma, 2, 1e-4);
  t.regex(readFileSync(join(folder, 'report.html'), 'utf8'), /moves a value by 0.2 for each doubling/);

  const computed = async () => computedIn((await runSweep(folder, [], { root })).counts);
  await computed();
  t.regex(outputsIn(join(folder, 'artifacts'))['tables/sweep/summary.csv'], /^toy,200,shrug,2,1,/m);
  t.deepEqual(await computed(), {});
  writeFiles(methods, { 'shrug/method.js': SOURCE.replace('99', '98') });
  t.deepEqual(await computed(), { estimate: 10 });
});
