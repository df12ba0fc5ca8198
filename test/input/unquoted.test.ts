import test from 'ava';
import fc from 'fast-check';
import Papa from 'papaparse';

import { splitUnquoted } from '../../src/input/formats/csv.js';

test('lines with no quotes are split as Papaparse splits them, and a number stands for just its text', (t) => {
  const texts = fc.string({
    unit: fc.constantFrom(',', ';', '\t', '\n', '\n', ' ', '0', '1', '9', '90817', '.', 'é', '😀'),
    maxLength: 40,
  });
  const isSame = (start, delimiter) => {
    const text = `${start}\n`;
    const { data, meta } = new Papa.Parser({ delimiter, newline: '\n', fastMode: false }).parse(text, 0, true);
    const { rows, end } = splitUnquoted(text, delimiter);
    t.deepEqual([rows.map((row) => row.map(String)), end], [data, meta.cursor]);
  };
  fc.assert(fc.property(texts, fc.constantFrom(',', ';', '\t'), isSame), { seed: 1, numRuns: 300 });
});
