import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import test from 'ava';
import { createGenerator } from 'ts-json-schema-generator';
import { z } from 'zod';

import { analysisSchema } from '../src/analysis/options.js';
import { sweepSchema } from '../src/commands/run/sweep/schema.js';
import { cli, folderWith, ROOT } from './support/commands.js';

const fromZod = (schema) =>
  z.toJSONSchema(schema, {
    io: 'input',
    reused: 'ref',
    target: 'draft-7',
    // These only shape the command's flags.
    override: ({ jsonSchema }) => ['group', 'placeholder', 'commaSeparated'].forEach((key) => delete jsonSchema[key]),
  });

const GENERATED = {
  sweep: () => fromZod(sweepSchema),
  analysis: () =>
    fromZod(
      analysisSchema
        .extend({ $schema: z.string().optional(), version: z.literal(1), log: z.string().optional() })
        .meta({ title: 'A policy-bounds analysis' }),
    ),
  result() {
    const path = join(ROOT, 'src/inference/evaluation.ts');
    // Later releases may add fields.
    const schema = createGenerator({ path, skipTypeCheck: true, additionalProperties: true }).createSchema(
      'Evaluation',
    );
    schema.definitions.Unbounded = { anyOf: [{ type: 'number' }, { const: 'inf' }] };
    return schema;
  },
};

const pathOf = (name) => join(ROOT, `schemas/${name}.schema.json`);

for (const [name, generate] of Object.entries(GENERATED)) {
  test.serial(`the ${name} schema is current (UPDATE_SCHEMA=1 rewrites it)`, (t) => {
    const text = `${JSON.stringify(generate(), null, 2)}\n`;
    if (process.env.UPDATE_SCHEMA) writeFileSync(pathOf(name), text);
    t.true(readFileSync(pathOf(name), 'utf8') === text);
  });
}

const faultsOf = (name, value) => {
  const validate = new Ajv({ strict: false }).compile(JSON.parse(readFileSync(pathOf(name), 'utf8')));
  return validate(value) ? [] : validate.errors;
};
const stored = (name) => JSON.parse(readFileSync(join(ROOT, 'test/fixtures/version-1', name), 'utf8'));

test('results and saved analyses match their schemas', async (t) => {
  const log = join(ROOT, 'test/fixtures/version-1/log.csv.gz');
  for (const options of [
    ['--gamma', '1,inf', '--benchmark', 'u', '--verify', '--report', 'report.html', '--baseline', 'always 0'],
    ['--covariates', 'u', '--gamma', '1,2', '--minimise'],
    ['--time', 'pooled', '--horizon', 'inf', '--discount', '0.9', '--binary', '0.5', '--bootstrap', '0'],
  ]) {
    const folder = folderWith();
    const { stdout, stderr } = await cli(folder, [
      'evaluate',
      log,
      '--policy',
      'always 1',
      ...options,
      '--json',
      '--save',
      'a.json',
    ]);
    t.not(stdout, '', stderr);
    const result = JSON.parse(stdout);
    t.deepEqual(faultsOf('result', result), []);
    t.deepEqual(faultsOf('analysis', result.data.analysis), []);
    t.deepEqual(faultsOf('analysis', JSON.parse(readFileSync(join(folder, 'a.json'), 'utf8'))), []);
    t.not(faultsOf('result', { ...result, bounds: [{ policy: 'one' }] }).length, 0);
  }
});

test('the schemas accept the files of version 1, and refuse a misspelt option', (t) => {
  for (const name of ['analysis', 'sweep']) {
    t.deepEqual(faultsOf(name, stored(`${name}.json`)), []);
    t.not(faultsOf(name, { ...stored(`${name}.json`), sed: 1 }).length, 0);
  }
});
