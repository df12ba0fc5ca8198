import test from 'ava';

import { readDate } from '../../src/input/values/dates.js';

// This zone skipped 30 December 2011.
process.env.TZ = 'Pacific/Apia';

for (const [text, iso] of [
  ['2011-12-30', '2011-12-30'],
  ['2024/1/31 5:07', '2024-01-31T05:07Z'],
  ['2024-01-31T05:07:09.5+01:30', '2024-01-31T03:37:09.5Z'],
  ['2024-01-31 12:00 AM', '2024-01-31'],
  ['2024-01-31 24:00', '2024-02-01'],
  ['2024-02', '2024-02-01'],
  ['2024m2', '2024-02-01'],
  ['2024Q3', '2024-07-01'],
  ['02/2024', '2024-02-01'],
  ['03JUN2024:13:00:00', '2024-06-03T13:00Z'],
  ['3rd September, 2024', '2024-09-03'],
  ['Sept. 3, 2024 1:00 pm', '2024-09-03T13:00Z'],
  ['3-Oct-68', '2068-10-03'],
  ['Oct-69', '1969-10-01'],
  ['September 2024', '2024-09-01'],
  ['Sept 24', '2024-09-01'],
  ['May 2024', '2024-05-01'],
  ['13:30', '1970-01-01T13:30Z'],
]) {
  const time = Date.parse(iso);
  test(`${text} is ${iso}`, (t) => t.deepEqual(readDate(text), { dmy: time, mdy: time, ymd: time }));
}

test('a date of numbers has a reading for each order that fits', (t) => {
  const at = (text) => Date.parse(text);
  t.deepEqual(readDate('01/02/03'), { dmy: at('2003-02-01'), mdy: at('2003-01-02'), ymd: at('2001-02-03') });
  t.deepEqual(readDate('1/31/24'), { dmy: NaN, mdy: at('2024-01-31'), ymd: NaN });
  t.deepEqual(readDate('31.01.2024'), { dmy: at('2024-01-31'), mdy: NaN, ymd: NaN });
});

test('microseconds count', (t) => {
  t.true(readDate('2024-01-31 00:00:00.000001')!.ymd < readDate('2024-01-31 00:00:00.000002')!.ymd);
});

test('days and times that do not exist are not dates', (t) => {
  const times = ['25:99', '10:60', '24:30', '24:00:01', '25:10:10', '10:10:61', '13:00 pm', '10:00+25:00'];
  const days = ['2023-02-29', '2024-13-01', '2024Q5', '31 Foo 2024', '32/13/2024', '', 'abc 12'];
  t.deepEqual(
    [...times.map((time) => `2024-01-31 ${time}`), ...days].filter((text) => readDate(text)),
    [],
  );
});

test('a label that only begins as a month does is not a date', (t) => {
  t.deepEqual(
    ['Market 12', 'marker07', 'Decile 10', 'Junior-11', 'decade 1990'].filter((text) => readDate(text)),
    [],
  );
});
