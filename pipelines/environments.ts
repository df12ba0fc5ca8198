import type { Observable } from 'rxjs';

import { benchmarks, type EnvironmentSpec, makeEnvironment } from '../src/environments/spec.js';
import { aggregate, combine, estimate, factRows, type Row, simulate, type Snapshot } from '../src/stages/index.js';
import { pipeline } from '../src/stages/pipeline.js';
import { confounded, nominal, rounded } from './shared.js';

/** The appendix states these, but its table was made with the benchmarks' defaults. */
const APPENDIX_SLIPPAGE: EnvironmentSpec[] = [
  { name: 'ope-mc', slip: 0.25 },
  { name: 'ope-gridworld', slip: 0.05 },
];

const nominalValues = (specs: readonly EnvironmentSpec[]): Observable<Snapshot<Row[]>> =>
  confounded(specs).pipe(simulate({ episodes: Infinity }), estimate([nominal]), aggregate());

export const environments = pipeline({
  name: 'environments',
  rows: combine({
    facts: confounded().pipe(factRows()),
    asRun: nominalValues(benchmarks),
    asStated: nominalValues(APPENDIX_SLIPPAGE),
  }),
  captions: { environments: 'The benchmarks: how each is confounded, its true values, and its true Γ and Δ.' },
  tables: {
    environments: ({ facts, asRun, asStated }) =>
      rounded(
        facts.map((known, i) => ({
          env: known.env,
          states: known.states,
          actions: known.actions,
          ...recipe(benchmarks[i]),
          horizon: known.horizon,
          discount: known.discount,
          behaviourValue: known.behaviourValue,
          nominal: asRun[i].lower,
          nominalWithAppendixSlippage: asStated.find(({ env }) => env === known.env)?.lower,
          trueValue: known.trueValue,
          trueGamma: known.trueGamma,
          trueDelta: known.trueDelta,
          nkybGamma: known.nkybGamma,
        })),
      ),
  },
});

function recipe(spec: EnvironmentSpec): object {
  const { transformation, behaviour, evaluation } = makeEnvironment(spec);
  const { by, strength, shift } =
    transformation.by === 'levels' ? { by: 'none', strength: '', shift: '' } : transformation;
  return {
    transformation: by,
    strength,
    shift,
    basePolicy: behaviour[0].join(' '),
    evaluationPolicy: evaluation[0].join(' '),
  };
}
