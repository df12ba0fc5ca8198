// The page's bundle gives the report this in place of Vega, which would compile its expressions with `new Function`.
import * as vega from 'vega';
import { expressionInterpreter } from 'vega-interpreter';

export { logger, resetSVGDefIds, Warn } from 'vega';

export const { textMetrics } = vega as unknown as { textMetrics: unknown };

export const parse = (spec: vega.Spec): vega.Runtime => vega.parse(spec, undefined, { ast: true });

export class View extends vega.View {
  constructor(runtime: vega.Runtime, options: vega.ViewOptions) {
    super(runtime, { ...options, expr: expressionInterpreter });
  }
}
