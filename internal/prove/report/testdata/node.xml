<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="orders [cw:REQ-1@1]" time="0.006128" disabled="0" errors="0" tests="3" failures="1" skipped="2" hostname="ci">
		<testsuite name="by phone [cw:TC-1@1]" time="0.003235" disabled="0" errors="0" tests="2" failures="1" skipped="0" hostname="ci">
			<testcase name="are placed" time="0.000875" classname="test"/>
			<testcase name="are totalled" time="0.001525" classname="test" failure="12 == 13">
				<failure type="testCodeFailure" message="12 == 13">
Error [ERR_TEST_FAILURE]: 12 == 13
    at async Promise.all (index 0)
    at async Promise.all (index 0) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 12 == 13
      at TestContext.&lt;anonymous> (file:///ci/node/orders.test.mjs:7:37)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 12,
    expected: 13,
    operator: '=='
  }
}
				</failure>
			</testcase>
		</testsuite>
		<testcase name="are returned" time="0.000138" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
		<testcase name="are refunded" time="0.000153" classname="test">
			<skipped type="todo" message="true"/>
		</testcase>
	</testsuite>
	<testcase name="stands alone" time="0.000153" classname="test"/>
	<!-- tests 5 -->
	<!-- suites 2 -->
	<!-- pass 2 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 234.29567 -->
</testsuites>
