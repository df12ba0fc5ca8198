// The package's entry point loads all seven generators; this loads the one in use.
declare module 'seedrandom/lib/tychei.js' {
  export default function tychei(seed: string): { double(): number; int32(): number };
}
