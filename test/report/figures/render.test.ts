import test from 'ava';
import renderText, { drawSvg } from '../../../src/report/figures/render.js';
import { themed } from '../../../src/report/figures/theme.js';

const renderFigure = (spec) => renderText(JSON.stringify(spec));
const quantity = (field, scale = {}) => ({ field, type: 'quantitative', scale });
const figure = (title, yScale = {}) =>
  themed({
    title,
    data: {
      values: [
        { x: 1, y: -1 },
        { x: 2, y: 1 },
      ],
    },
    transform: [{ calculate: '2 * datum.y', as: 'twice' }],
    mark: { type: 'line', clip: true },
    encoding: { x: quantity('x'), y: quantity('twice', yScale) },
  });

test('a spec gives the same bytes in every format, alone or among others, and is left unchanged', async (t) => {
  const spec = figure('Γ');
  const alone = await renderFigure(spec);
  const [, amongOthers] = await Promise.all([renderFigure(figure('Δ')), renderFigure(spec)]);
  t.regex(alone.svg, /clip-path/);
  t.deepEqual(amongOthers, alone);
  t.is(await drawSvg(spec), alone.svg);
  t.deepEqual(spec, figure('Γ'));
});

test('Greek letters reach the PNG and the PDF', async (t) => {
  const [gamma, delta] = await Promise.all([renderFigure(figure('Γ')), renderFigure(figure('Δ'))]);
  t.not(Buffer.compare(gamma.png, delta.png), 0);
  const fonts = Buffer.from(gamma.pdf)
    .toString('latin1')
    .match(/(?<=\/BaseFont \/)\S+/g);
  t.true(fonts.every((font) => font.includes('DejaVuSans')));
});

test('a warning from Vega-Lite or from Vega is an error, and later figures still draw', async (t) => {
  const dropped = { ...figure('Γ'), encoding: { x: quantity('x'), text: { field: 'y' } } };
  await t.throwsAsync(renderFigure(dropped), { message: /text dropped/ });
  await t.throwsAsync(renderFigure(figure('Γ', { type: 'log' })), { message: /Log scale domain includes zero/ });
  await t.notThrowsAsync(drawSvg(figure('Γ')));
});
