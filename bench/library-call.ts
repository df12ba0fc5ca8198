// Prints the milliseconds that one library call takes, once the package is imported.
import { type Analysis, evaluate, improve, type ImproveOptions, reportPage } from '../src/index.js';

type Asked = Analysis & ImproveOptions & { improve?: boolean; report?: string };

const { improve: improves, report, ...options } = JSON.parse(process.argv[2]) as Asked;
const start = performance.now();
if (improves) await improve(options);
else if (report) await reportPage(await evaluate(options, { surface: true }));
else await evaluate(options, { brief: true });
console.log(performance.now() - start);
