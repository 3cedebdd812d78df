// Runs Playwright's test runner, and reports on standard output, one JSON object a line.
// This process never loads the test. Those that do are started by it, confined, and cannot write to its output.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

/** @type {import('./types').Setting} */
const setting = JSON.parse(fs.readFileSync(path.join(__dirname, 'setting.json'), 'utf8'));

/** @param {object} event */
const report = (event) => process.stdout.write(JSON.stringify(event) + '\n');

/** @param {string} flag */
const ifKnown = (flag) => (process.allowedNodeEnvironmentFlags.has(flag) ? [flag] : []);

const confinement = [
  ifKnown('--permission')[0] ?? '--experimental-permission',
  ...setting.readable.map((folder) => `--allow-fs-read=${folder}`),
  `--allow-fs-write=${setting.writable}`,
  ...ifKnown('--allow-net'), // from Node 25 on, the door's socket needs it
  `--max-old-space-size=${setting.heapMB}`,
  '--no-warnings',
  '--require', path.join(__dirname, 'worker.cjs'),
];

/** @type {childProcess.ChildProcess[]} */
const children = [];
const { fork } = childProcess;
Object.assign(childProcess, {
  /** @type {(entry: string, options: childProcess.ForkOptions) => childProcess.ChildProcess} */
  fork(entry, options) {
    const heard = options.stdio?.[1] === 'pipe';
    const child = fork(entry, { ...options, execArgv: confinement, stdio: heard ? ['ignore', 'pipe', 'pipe', 'ipc'] : ['ignore', 'ignore', 'inherit', 'ipc'] });
    children.push(child);
    return child;
  },
});
process.on('exit', () => children.forEach((child) => child.kill('SIGKILL')));
// Standard input ends when Clickwright does, however that happens.
process.stdin.on('end', () => process.exit(1)).resume();

/** @typedef {import('@playwright/test/reporter').TestStep} Step */

/** @param {import('@playwright/test/reporter').Location | undefined} location */
const lineOf = (location) => (location?.file.endsWith(setting.source) ? location.line : 0);

/** @param {import('@playwright/test/reporter').TestError} error */
const problemOf = (error) => ({
  line: lineOf(error.location),
  message: require('node:util').stripVTControlCharacters(error.message ?? error.value ?? 'an error with no message'),
});

/** @param {Step} step @returns {string[]} */
function titlesOf(step) {
  const own = [step.title, step.subtitle].filter(Boolean).join(' ');
  return [...(step.parent ? titlesOf(step.parent) : []), own];
}

/** @param {Step[]} steps @returns {Step | undefined} */
function failedAmong(steps) {
  const step = steps.findLast((each) => each.error && each.category !== 'hook') ?? steps.find((each) => each.error);
  return step && (step.category === 'expect' ? step : failedAmong(step.steps) ?? step);
}

/** A step that has not ended has no error yet, and a duration of -1.
 * @param {Step[]} steps @returns {number} */
const heldAmong = (steps) => steps.reduce((sum, step) => sum + (step.category === 'expect' && !step.error && step.duration >= 0 ? 1 : heldAmong(step.steps)), 0);

/** @type {import('@playwright/test/reporter').Reporter & { version(): string }} */
const reporter = {
  version: () => 'v2',
  printsToStdio: () => true,
  onBegin: (...given) => {
    // A reporter of this version is given the suite alone.
    const suite = /** @type {import('@playwright/test/reporter').Suite} */ (given.at(-1));
    for (const test of suite.allTests()) {
      Object.assign(test, { retries: 0, _retries: [] }); // whatever the file asks for
      report({ kind: 'planned', id: test.id, title: test.titlePath().slice(3).join(' › '), line: lineOf(test.location) });
    }
  },
  onStepBegin: (test, _, step) => {
    if (step.category !== 'hook' && step.category !== 'fixture' && lineOf(step.location)) {
      report({ kind: 'step', id: test.id, step: titlesOf(step).join(' › '), line: lineOf(step.location), named: step.category === 'test.step' });
    }
  },
  onTestEnd: (test, result) => {
    const step = failedAmong(result.steps);
    report({
      kind: 'ended', id: test.id, status: result.status, expected: test.expectedStatus, retry: result.retry, duration: Math.round(result.duration),
      assertions: heldAmong(result.steps), step: step && titlesOf(step).join(' › '), line: lineOf(step?.location), errors: result.errors.map(problemOf),
    });
  },
  onStdOut: (chunk) => report({ kind: 'output', text: String(chunk) }),
  onStdErr: (chunk) => report({ kind: 'output', text: String(chunk) }),
  onError: (error) => report({ kind: 'error', errors: [problemOf(error)] }),
};

async function main() {
  // The command line would load the test in this process. This entry, which Playwright's own UI uses, loads it in another.
  const { testRunner } = require(path.join(setting.modules, 'playwright', 'lib', 'runner'));
  const runner = new testRunner.TestRunner({ configDir: __dirname, resolvedConfigFile: path.join(__dirname, 'playwright.config.cjs') }, {});
  await runner.initialize({});
  const { status } = await runner.runTests(reporter, { failOnLoadErrors: true, disableConfigReporters: true });
  process.stdout.write(JSON.stringify({ kind: 'done', status }) + '\n', () => process.exit(0));
}

void main();
