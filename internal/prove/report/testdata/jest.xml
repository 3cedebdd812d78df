<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="4" failures="1" errors="0" time="0.587">
  <testsuite name="orders [cw:TC-1@1]" errors="0" failures="1" skipped="1" timestamp="2026-12-31T08:58:10" time="0.512" tests="4">
    <testcase classname="orders [cw:TC-1@1] are placed" name="orders [cw:TC-1@1] are placed" time="0.003">
    </testcase>
    <testcase classname="returns are listed" name="returns are listed" time="0.001">
    </testcase>
    <testcase classname="returns are refunded [cw:TC-2@1]" name="returns are refunded [cw:TC-2@1]" time="0.002">
      <failure>Error: expect(received).toBe(expected) // Object.is equality

Expected: 2
Received: 1
    at Object.toBe (/ci/jest/orders.test.js:8:52)
    at Promise.then.completed (/ci/jest/node_modules/jest-circus/build/utils.js:298:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/ci/jest/node_modules/jest-circus/build/utils.js:231:10)
    at _callCircusTest (/ci/jest/node_modules/jest-circus/build/run.js:316:40)
    at _runTest (/ci/jest/node_modules/jest-circus/build/run.js:252:3)
    at _runTestsForDescribeBlock (/ci/jest/node_modules/jest-circus/build/run.js:126:9)
    at _runTestsForDescribeBlock (/ci/jest/node_modules/jest-circus/build/run.js:121:9)
    at run (/ci/jest/node_modules/jest-circus/build/run.js:71:3)
    at runAndTransformResultsToJestFormat (/ci/jest/node_modules/jest-circus/build/legacy-code-todo-rewrite/jestAdapterInit.js:122:21)
    at jestAdapter (/ci/jest/node_modules/jest-circus/build/legacy-code-todo-rewrite/jestAdapter.js:79:19)
    at runTestInternal (/ci/jest/node_modules/jest-runner/build/runTest.js:367:16)
    at runTest (/ci/jest/node_modules/jest-runner/build/runTest.js:444:34)</failure>
    </testcase>
    <testcase classname="returns are labelled [cw:TC-4@1]" name="returns are labelled [cw:TC-4@1]" time="0">
      <skipped/>
    </testcase>
    <testcase classname="returns are collected [cw:TC-5@1]" name="returns are collected [cw:TC-5@1]" time="0">
    </testcase>
  </testsuite>
</testsuites>