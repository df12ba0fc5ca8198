import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';

import { KINDS } from '../../src/app/words/labels.js';
import { alike, inChromium } from '../support/browser.js';
import { cli, folderWith, launch, mainOf } from '../support/commands.js';
import { fixture, openApp, TABLET } from './page.js';

const textIn = (folder, name) => readFileSync(join(folder, name), 'utf8');
const wordsOf = (html) => String(html).replaceAll(/<svg.*?<\/svg>/gs, (svg) => svg.replaceAll(/<[^>]*>/g, ' '));

/** Runs the command that the page shows, as a shell would. */
async function runShown(t, { page }, folder, more = '') {
  const command = (await page.locator('.copyable pre').textContent()).replace('policy-bounds', '"$0" "$1"');
  const { code, stdout, stderr } = await launch('sh', ['-c', `${command} ${more}`, process.execPath, mainOf()], {
    cwd: folder,
  }).ended;
  t.is(code, 0, stderr);
  return stdout;
}

inChromium("a file and menus lead to the command's report, on a tablet, and later changes reuse the fit", async (t) => {
  const folder = folderWith({ 'log.csv.gz': fixture('questions/five-covariates.csv.gz') });
  const app = await openApp(t, TABLET);
  const { page, button, control, field } = app;
  await app.isAccessible();
  await app.choose(join(folder, 'log.csv.gz'));
  await control('Decision').selectOption('a');
  await control('Outcome').selectOption('y');
  await app.understood();
  await field('covariates').getByLabel('x5').uncheck();
  t.regex(await app.understood(), /with 2 actions/);
  t.regex(await page.locator('.reading').textContent(), /numbers: "x1", "x2", "x3", "x4"\./);
  t.true(
    await page.getByRole('button', { name: 'Report' }).isDisabled(),
    'nothing runs on roles that are only suggested',
  );
  await app.isAccessible();

  await button('Confirm, and choose a policy').click();
  const editor = page.getByRole('group', { name: 'Policy 1' });
  await editor.getByRole('button', { name: 'Only in some cases' }).click();
  await editor.getByLabel('Column').selectOption('x4');
  await editor.getByLabel('Comparison').selectOption('is over');
  await editor.getByLabel('Value').fill('-0.5');
  await editor.getByLabel('Name').fill('<b>High</b> x4');
  await field('benchmark').getByLabel('x1').check();
  await page.getByText('Sampling error', { exact: true }).click();
  await control('Confidence level').fill('0.9');
  await editor.getByText(/^Changes/).waitFor();
  await app.isAccessible();

  await button('Get the verdict').click();
  t.regex(await app.finished(), /Reading.*Fitting the actions/);
  t.is(await page.getByRole('heading', { level: 1 }).textContent(), '“<b>High</b> x4” against always 0');
  await app.isAccessible();

  await page.getByLabel('Γ: its pull').press('ArrowRight');
  t.notRegex(await app.finished(), /Fitting|Reading/);
  await page.getByLabel('Δ: its pull').press('ArrowLeft');
  t.notRegex(await app.finished(), /Fitting|Reading/);
  await button('Add a policy').click();
  await page
    .getByRole('group', { name: 'Policy 2' })
    .getByText(/^Changes/)
    .waitFor();
  await button('Get the verdict').click();
  // The outcome's model is of a policy's own value, so a new policy needs one.
  t.notRegex(await app.finished(), /Fitting the actions|Reading/);
  const readout = await page.locator('.gain span').first().textContent();

  const result = await app.result();
  t.like(result.data.analysis, {
    policy: ['<b>High</b> x4: 1 if x4 > -0.5 else as logged', 'always 1'],
    gamma: [1, 1.1, 1.25, 1.3, 1.5, 2, 3, 5, 10],
    delta: [10],
    level: 0.9,
  });
  const { ciLower, ciUpper } = result.bounds.find(({ gamma }) => gamma === 1.3).gain;
  const shown = readout.replaceAll('−', '-').split(' to ');
  for (const [at, end] of [ciLower, ciUpper].entries())
    t.is(Number(shown[at]), Number(end.toFixed(shown[at].split('.')[1].length)));
  await app.isAccessible();

  alike(t, result, JSON.parse(await runShown(t, app, folder, '--json --csv own.csv --details details.csv')), 'result');
  t.is(wordsOf(await app.saved('report')), wordsOf(textIn(folder, 'report.html')));
  const cells = (text) =>
    String(text)
      .split(/[,\n]/)
      .map((cell) => (/^-?\d/.test(cell) ? Number(cell) : cell));
  alike(t, cells(await app.saved('table')), cells(textIn(folder, 'own.csv')), 'table');
  alike(t, cells(await app.saved('details')), cells(textIn(folder, 'details.csv')), 'details');
  const figures = Object.keys(unzipSync(await app.saved('figures')));
  t.is(figures.filter((name) => name.endsWith('.svg')).length, textIn(folder, 'report.html').match(/<figure/g).length);
  app.isQuiet();
});

inChromium('an analysis file opens in either place, and asks for the files that it names', async (t) => {
  const folder = folderWith({
    'data/log.csv.gz': fixture('version-1/log.csv.gz'),
    'policy.csv': fixture('version-1/policy.csv'),
  });
  const flags = ['--policy', 'policy.csv', '--gamma', '1,2', '--delta', '2,inf', '--min-count', '2', '--json'];
  const { stdout } = await cli(folder, ['evaluate', 'data/log.csv.gz', ...flags, '--save', 'saved.json']);
  const app = await openApp(t);
  await app.choose(join(folder, 'saved.json'), join(folder, 'policy.csv'));
  await app.page.getByText('This analysis needs its files').waitFor();
  await app.isAccessible();
  await app.control('Choose data/log.csv.gz').setInputFiles(join(folder, 'data/log.csv.gz'));
  const { bounds } = await app.result();
  alike(t, bounds, JSON.parse(stdout).bounds, 'opened');

  await app.step('Report');
  await app.button('Add a policy').click();
  await app.page.goBack();
  await app.page.getByRole('heading', { name: '2 policies against' }).waitFor();
  const result = await app.result();
  t.deepEqual(
    result.verdicts.map(({ policy }) => policy),
    ['policy', 'always 0'],
  );
  await app.saved('analysis file', folder);
  const again = await cli(folder, ['evaluate', '--analysis', 'log-analysis.json', '--report', 'report.html', '--json']);
  alike(t, result, JSON.parse(again.stdout), 'saved');
  app.isQuiet();
});

inChromium('the keyboard alone takes an example to its verdict, cancels it and runs it again', async (t) => {
  const app = await openApp(t);
  const { page } = app;
  const press = async (name) => {
    const target = page.getByRole('main').getByRole('button', { name });
    await target.waitFor();
    for (let tabs = 0; !(await target.evaluate((own) => own === document.activeElement)); tabs++) {
      if (tabs > 80) t.fail(`Tab does not reach ${name}`);
      await page.keyboard.press('Tab');
    }
    await page.keyboard.press('Enter');
  };
  await press(/new drug/);
  // Arrow keys choose each column that they pass, which must not cost it its place among the covariates.
  for (const key of ['ArrowUp', 'ArrowUp', 'ArrowDown', 'ArrowDown']) await app.control('Decision').press(key);
  await app.understood();
  await press('Choose a policy');
  await press('Get the verdict');
  await page.getByRole('progressbar').waitFor();
  await app.button('Cancel').press('Enter');
  await page.getByRole('heading', { name: 'Cancelled' }).waitFor();
  await page.keyboard.press('Enter');
  await app.finished();
  t.regex(await page.locator('.verdict').textContent(), /^New drug beats Standard drug/);
  await press('Save');
  const folder = folderWith();
  await app.saved('example log', folder);
  const result = JSON.parse(await app.saved('whole result'));
  t.deepEqual(result.data.analysis.covariates, ['age', 'sex', 'stage', 'marker']);
  alike(t, result.bounds, JSON.parse(await runShown(t, app, folder, '--json')).bounds, 'bounds');
  app.isQuiet();
});

inChromium('a policy is learned as the command learns it', async (t) => {
  const app = await openApp(t);
  await app.page.getByRole('button', { name: /discount/ }).click();
  await app.button('Choose a policy').click();
  await app.page.getByLabel('Have one learned').check();
  await app.field('ruleOn').getByLabel('months').check();
  await app.page.getByLabel('Γ: its pull').press('Home');
  await app.understood();
  await app.isAccessible();
  await app.button('Learn a policy').click();
  await app.finished();
  await app.isAccessible();
  await app.step('Save');
  const folder = folderWith();
  await app.saved('example log', folder);
  const rule = String(await app.saved('policy'));
  t.regex(rule, /discount/);
  t.is(rule, await runShown(t, app, folder));
  t.is(wordsOf(await app.saved('report')), wordsOf(textIn(folder, 'report.html')));
  app.isQuiet();
});

inChromium(
  'a table of counts gets a verdict, a remedy in its report can be applied, and every option has a control',
  async (t) => {
    const rows = [
      'ill,treat,well,-1,0,30',
      'ill,treat,ill,-1,0,12',
      'ill,wait,ill,0,0,40',
      'ill,wait,well,0,0,15',
      'well,wait,well,1,0,60',
      'well,wait,ill,1,0,11',
    ];
    const folder = folderWith({
      'counts.csv': ['state,action,next_state,reward,terminal,weight', ...rows].join('\n'),
      'start/counts.csv': 'state,weight\nill,1',
    });
    const app = await openApp(t);
    const { page, button, control } = app;
    const offered = new Set();
    const noteControls = async () => {
      for (const name of await page
        .locator('[data-option]')
        .evaluateAll((all) => all.map(({ dataset }) => dataset.option)))
        offered.add(name);
    };
    await app.choose(join(folder, 'counts.csv'));
    // It has the table's own name, and must not replace it.
    await control('File of start states').setInputFiles(join(folder, 'start/counts.csv'));
    await noteControls();
    await button('Confirm, and choose a policy').click();
    await app.field('horizon').getByRole('alert').waitFor();
    await control('Horizon').fill('3');
    await page.getByText('What is valued').click();
    await control('Discount').fill('0.9');
    await page.getByRole('group', { name: 'Policy 1' }).getByLabel('Type a rule').check();
    await control('Policy 1: rule').fill('treat if state == "ill" else as logged');
    await page.getByLabel('Another policy').check();
    await noteControls();
    await page.getByLabel('Current practice').check();
    await page.getByLabel('Have one learned').check();
    await noteControls();
    await page.getByLabel('Test my own').check();
    await button('Get the verdict').click();
    await app.finished();
    t.notRegex((await page.locator('.remedy').allTextContents()).join(), /--/);
    await button('Horizon: inf').click();
    t.like(await app.result(), { horizon: 'inf', discount: 0.9, data: { analysis: { initial: 'counts (2).csv' } } });
    t.deepEqual([...KINDS.keys()].filter((name) => !offered.has(name)).toSorted(), [
      'minimize',
      'steadyState',
      'table',
      'verify',
    ]);
    app.isQuiet();
  },
);
