<testsuites id="" name="" tests="14" failures="2" skipped="2" errors="1" time="17.7661630859375">
<testsuite name="orders.spec.ts" timestamp="2026-12-31T08:57:30.242Z" hostname="desktop" tests="3" failures="0" skipped="0" time="0.128" errors="0">
<testcase name="an order is placed [cw:TC-1@1]" classname="orders.spec.ts" time="0.035">
<system-out>
<![CDATA[output that stays in CI
]]>
</system-out>
</testcase>
<testcase name="the total fits the screen [cw:TC-2@1]" classname="orders.spec.ts" time="0.036">
</testcase>
<testcase name="stock [pwg:TC-3@2] › is counted on the second try" classname="orders.spec.ts" time="0.014">
<flakyFailure message="expect(received).toBe(expected) // Object.is equality" type="expect.toBe" time="0.043">
<stackTrace>
<![CDATA[Error: expect(received).toBe(expected) // Object.is equality

Expected: 1
Received: 0
    at /ci/playwright/tests/orders.spec.ts:15:31]]>
</stackTrace>
<system-out>
<![CDATA[
[[ATTACHMENT|blobs/resources/f5b9ffacc683b01ce7025992102214f8afe7b07a.md]]
]]>
</system-out>
</flakyFailure>
</testcase>
</testsuite>
<testsuite name="returns.spec.ts" timestamp="2026-12-31T08:57:30.242Z" hostname="desktop" tests="8" failures="1" skipped="2" time="0.169" errors="1">
<testcase name="a return is skipped [cw:TC-4@1]" classname="returns.spec.ts">
<properties>
<property name="skip" value="">
</property>
</properties>
<skipped>
</skipped>
</testcase>
<testcase name="a refund is known to fail [cw:TC-5@1]" classname="returns.spec.ts" time="0.024">
<properties>
<property name="fail" value="">
</property>
</properties>
<system-out>
<![CDATA[
[[ATTACHMENT|blobs/resources/c585587eac9c980f2aa691c3a33f4570d9601596.md]]
]]>
</system-out>
</testcase>
<testcase name="a mended refund is still expected to fail" classname="returns.spec.ts" time="0.006">
<properties>
<property name="fail" value="">
</property>
</properties>
<failure message="returns.spec.ts:10:1 a mended refund is still expected to fail" type="FAILURE">
<![CDATA[  [desktop] › returns.spec.ts:10:1 › a mended refund is still expected to fail ─────────────────────

    Expected to fail, but passed.

    Retry #1 ───────────────────────────────────────────────────────────────────────────────────────

    Expected to fail, but passed.
]]>
</failure>
</testcase>
<testcase name="a label is tagged" classname="returns.spec.ts" time="0.005">
<properties>
<property name="cw" value="AUT-1@3">
</property>
</properties>
</testcase>
<testcase name="größe &lt;&amp;&gt; &quot;quoted&quot; 😀 [cw:TC-7]" classname="returns.spec.ts" time="0.003">
</testcase>
<testcase name="a failure is skipped on its retry" classname="returns.spec.ts" time="0.01">
<properties>
<property name="skip" value="">
</property>
</properties>
<flakyError message="the first try failed" type="Error" time="0.003">
<stackTrace>
<![CDATA[Error: the first try failed
    at /ci/playwright/tests/returns.spec.ts:20:9]]>
</stackTrace>
<system-out>
<![CDATA[
[[ATTACHMENT|blobs/resources/75c03dbe0c3ebc728f2fffeb14baa501db281444.md]]
]]>
</system-out>
</flakyError>
</testcase>
<testcase name="in series › the first runs out of time" classname="returns.spec.ts" time="0.053">
<properties>
<property name="serial" value="">
</property>
</properties>
<system-out>
<![CDATA[
[[ATTACHMENT|blobs/resources/1a38b688a0d34d58d9e2450604ce37b87bf20ff0.md]]
]]>
</system-out>
<rerunError message="Test timeout of 50ms exceeded." type="Error" time="0.051">
<stackTrace>
<![CDATA[Test timeout of 50ms exceeded.]]>
</stackTrace>
<system-out>
<![CDATA[
[[ATTACHMENT|blobs/resources/372414b9dbe7e37b60c3006ba58374005e5bad5c.md]]
]]>
</system-out>
</rerunError>
<error message="Test timeout of 50ms exceeded." type="Error">
<![CDATA[  [desktop] › returns.spec.ts:24:3 › in series › the first runs out of time ────────────────────────

    Test timeout of 50ms exceeded.

    Error Context: ../blobs/resources/1a38b688a0d34d58d9e2450604ce37b87bf20ff0.md

    Retry #1 ───────────────────────────────────────────────────────────────────────────────────────

    Test timeout of 50ms exceeded.

    Error Context: ../blobs/resources/372414b9dbe7e37b60c3006ba58374005e5bad5c.md
]]>
</error>
</testcase>
<testcase name="in series › the second never runs [cw:TC-8@1]" classname="returns.spec.ts">
<properties>
<property name="serial" value="">
</property>
</properties>
<skipped>
</skipped>
</testcase>
</testsuite>
<testsuite name="orders.spec.ts" timestamp="2026-12-31T08:57:30.242Z" hostname="phone" tests="3" failures="1" skipped="0" time="0.1" errors="0">
<testcase name="an order is placed [cw:TC-1@1]" classname="orders.spec.ts" time="0.024">
<system-out>
<![CDATA[output that stays in CI
]]>
</system-out>
</testcase>
<testcase name="the total fits the screen [cw:TC-2@1]" classname="orders.spec.ts" time="0.013">
<system-out>
<![CDATA[
[[ATTACHMENT|blobs/resources/c40e217e26f30391858564f7235d124a27d29cf4.md]]
]]>
</system-out>
<rerunFailure message="signed in as ann@example.com with password=Correct-Horse-9" type="expect.toBe" time="0.027">
<stackTrace>
<![CDATA[Error: signed in as ann@example.com with password=Correct-Horse-9

expect(received).toBe(expected) // Object.is equality

Expected: "desktop"
Received: "phone"
    at /ci/playwright/tests/orders.spec.ts:10:98]]>
</stackTrace>
<system-out>
<![CDATA[
[[ATTACHMENT|blobs/resources/37d29e5697f99a0e736f10031b3dc1cb0a3d162f.md]]
]]>
</system-out>
</rerunFailure>
<failure message="signed in as ann@example.com with password=Correct-Horse-9" type="expect.toBe">
<![CDATA[  [phone] › orders.spec.ts:9:1 › the total fits the screen [cw:TC-2@1] ─────────────────────────────

    Error: signed in as ann@example.com with password=Correct-Horse-9

    expect(received).toBe(expected) // Object.is equality

    Expected: "desktop"
    Received: "phone"

       8 |
       9 | test('the total fits the screen [cw:TC-2@1]', () => {
    > 10 |   expect(test.info().project.name, 'signed in as ann@example.com with password=Correct-Horse-9').toBe('desktop');
         |                                                                                                  ^
      11 | });
      12 |
      13 | test.describe('stock [pwg:TC-3@2]', () => {
        at /ci/playwright/tests/orders.spec.ts:10:98

    Error Context: ../blobs/resources/c40e217e26f30391858564f7235d124a27d29cf4.md

    Retry #1 ───────────────────────────────────────────────────────────────────────────────────────

    Error: signed in as ann@example.com with password=Correct-Horse-9

    expect(received).toBe(expected) // Object.is equality

    Expected: "desktop"
    Received: "phone"

       8 |
       9 | test('the total fits the screen [cw:TC-2@1]', () => {
    > 10 |   expect(test.info().project.name, 'signed in as ann@example.com with password=Correct-Horse-9').toBe('desktop');
         |                                                                                                  ^
      11 | });
      12 |
      13 | test.describe('stock [pwg:TC-3@2]', () => {
        at /ci/playwright/tests/orders.spec.ts:10:98

    Error Context: ../blobs/resources/37d29e5697f99a0e736f10031b3dc1cb0a3d162f.md
]]>
</failure>
</testcase>
<testcase name="stock [pwg:TC-3@2] › is counted on the second try" classname="orders.spec.ts" time="0.016">
<flakyFailure message="expect(received).toBe(expected) // Object.is equality" type="expect.toBe" time="0.02">
<stackTrace>
<![CDATA[Error: expect(received).toBe(expected) // Object.is equality

Expected: 1
Received: 0
    at /ci/playwright/tests/orders.spec.ts:15:31]]>
</stackTrace>
<system-out>
<![CDATA[
[[ATTACHMENT|blobs/resources/5dc0d30a08f341262b54c783392699d8b4c1c221.md]]
]]>
</system-out>
</flakyFailure>
</testcase>
</testsuite>
</testsuites>