import { METHODS } from '../methods/index.js';
import type { Method } from '../methods/method.js';
import { PARAMETERS } from '../methods/parameters.js';
import { InputError } from '../model/errors.js';
import { type Chosen, clash, flag, isSet, ownOptions } from './options.js';

/** Options that mean nothing to a regression. */
const FOR_TABLES = ['table', 'time', 'minCount', 'verify'];

/** What the options alone settle about the method. */
export interface MethodRequest {
  /** Absent if the data are to decide between tables and regression. */
  readonly family?: Method['family'];
  /** The option that settled the family, as the user would write it. */
  readonly because?: string;
  methodOf(family: Method['family']): Method;
}

/** Refuses options that contradict each other, before any file is read. */
export function methodRequest(analysis: Chosen, own?: Method): MethodRequest {
  const { hidden = 'lasting', fit = 'auto' } = analysis;
  const selected = METHODS.find(({ option }) => option && isSet(analysis, option.name));
  const named = own ?? METHODS.find(({ name }) => name === analysis.method) ?? selected;
  const namedBy = named && (named === selected ? flag(named.option!.name) : `the method ${named.name}`);

  const forTables = FOR_TABLES.find((option) => isSet(analysis, option));
  const demands = [
    named && { family: named.family, because: namedBy },
    fit !== 'auto' && { family: fit, because: `--fit ${fit}` },
    forTables && { family: 'tables' as const, because: flag(forTables) },
  ].filter((demand) => typeof demand === 'object');
  const rival = demands.find(({ family }) => family !== demands[0].family);
  if (rival) throw clash(demands[0].because!, rival.because!);

  if (named) checkOptions(analysis, named, namedBy!);
  const methodOf = (family: Method['family']): Method => {
    if (named) return hidden === 'fresh' ? (named.fresh ?? named) : named;
    const defaults = METHODS.filter((candidate) => candidate.family === family && !candidate.option);
    const method = defaults.find((candidate) => candidate.hidden === hidden)!;
    checkOptions(analysis, method, `the method ${method.name}`);
    return method;
  };
  return { ...demands[0], methodOf };
}

function checkOptions(analysis: Chosen, method: Method, namedBy: string): void {
  if (!('gamma' in method.parameters)) {
    throw new InputError(`${namedBy} assumes that there is no hidden factor. For its value, give --gamma 1 instead.`);
  }
  if (analysis.hidden === 'lasting' && method.hidden === 'fresh') throw clash(namedBy, '--hidden lasting');
  const optionsOf = (owner: Method): string[] => [
    ...ownOptions(owner).keys(),
    ...(owner.option ? [owner.option.name] : []),
  ];
  const unusable = [
    ...Object.keys(PARAMETERS).filter((name) => !(name in method.parameters)),
    ...METHODS.flatMap(optionsOf).filter((name) => !optionsOf(method).includes(name)),
    ...(['verify', 'benchmark'] as const).filter((hook) => !method[hook]),
    ...(method.needs?.episodes ? ['table'] : []),
  ].find((name) => isSet(analysis, name));
  if (unusable) throw clash(namedBy, flag(unusable));
}

/** What the options add to each question for a method: the steps that are confounded, and its own parameters. */
export function methodValues(analysis: Chosen, method: Method): Record<string, number | string | boolean | undefined> {
  const own = [...ownOptions(method)].map(([option, name]) => [name, Reflect.get(analysis, option) as number] as const);
  return { confoundedSteps: analysis.confoundedSteps, ...Object.fromEntries(own) };
}
