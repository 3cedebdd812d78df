<testsuites id="" name="" tests="14" failures="2" skipped="2" errors="1" time="18.298761">
<testsuite name="orders.spec.ts" timestamp="2026-12-31T08:56:51.975Z" hostname="desktop" tests="3" failures="0" skipped="0" time="0.175" errors="0">
<testcase name="an order is placed [cw:TC-1@1]" classname="orders.spec.ts" time="0.05">
<system-out>
<![CDATA[output that stays in CI
]]>
</system-out>
</testcase>
<testcase name="the total fits the screen [cw:TC-2@1]" classname="orders.spec.ts" time="0.049">
</testcase>
<testcase name="stock [pwg:TC-3@2] › is counted on the second try" classname="orders.spec.ts" time="0.076">
<system-out>
<![CDATA[
[[ATTACHMENT|test-results/orders-stock-pwg-TC-3-2-is-counted-on-the-second-try-desktop/error-context.md]]
]]>
</system-out>
</testcase>
</testsuite>
<testsuite name="returns.spec.ts" timestamp="2026-12-31T08:56:51.975Z" hostname="desktop" tests="8" failures="1" skipped="2" time="0.208" errors="1">
<testcase name="a return is skipped [cw:TC-4@1]" classname="returns.spec.ts">
<properties>
<property name="skip" value="">
</property>
</properties>
<skipped>
</skipped>
</testcase>
<testcase name="a refund is known to fail [cw:TC-5@1]" classname="returns.spec.ts" time="0.052">
<properties>
<property name="fail" value="">
</property>
</properties>
<system-out>
<![CDATA[
[[ATTACHMENT|test-results/returns-a-refund-is-known-to-fail-cw-TC-5-1--desktop/error-context.md]]
]]>
</system-out>
</testcase>
<testcase name="a mended refund is still expected to fail" classname="returns.spec.ts" time="0.018">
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
<testcase name="a label is tagged" classname="returns.spec.ts" time="0.01">
<properties>
<property name="cw" value="AUT-1@3">
</property>
</properties>
</testcase>
<testcase name="größe &lt;&amp;&gt; &quot;quoted&quot; 😀 [cw:TC-7]" classname="returns.spec.ts" time="0.001">
</testcase>
<testcase name="a failure is skipped on its retry" classname="returns.spec.ts" time="0.02">
<properties>
<property name="skip" value="">
</property>
</properties>
<system-out>
<![CDATA[
[[ATTACHMENT|test-results/returns-a-failure-is-skipped-on-its-retry-desktop/error-context.md]]
]]>
</system-out>
</testcase>
<testcase name="in series › the first runs out of time" classname="returns.spec.ts" time="0.107">
<properties>
<property name="serial" value="">
</property>
</properties>
<system-out>
<![CDATA[
[[ATTACHMENT|test-results/returns-in-series-the-first-runs-out-of-time-desktop/error-context.md]]

[[ATTACHMENT|test-results/returns-in-series-the-first-runs-out-of-time-desktop-retry1/error-context.md]]
]]>
</system-out>
<error message="Test timeout of 50ms exceeded." type="Error">
<![CDATA[  [desktop] › returns.spec.ts:24:3 › in series › the first runs out of time ────────────────────────

    Test timeout of 50ms exceeded.

    Error Context: ../test-results/returns-in-series-the-first-runs-out-of-time-desktop/error-context.md

    Retry #1 ───────────────────────────────────────────────────────────────────────────────────────

    Test timeout of 50ms exceeded.

    Error Context: ../test-results/returns-in-series-the-first-runs-out-of-time-desktop-retry1/error-context.md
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
<testsuite name="orders.spec.ts" timestamp="2026-12-31T08:56:51.975Z" hostname="phone" tests="3" failures="1" skipped="0" time="0.116" errors="0">
<testcase name="an order is placed [cw:TC-1@1]" classname="orders.spec.ts" time="0.023">
<system-out>
<![CDATA[output that stays in CI
]]>
</system-out>
</testcase>
<testcase name="the total fits the screen [cw:TC-2@1]" classname="orders.spec.ts" time="0.071">
<system-out>
<![CDATA[
[[ATTACHMENT|test-results/orders-the-total-fits-the-screen-cw-TC-2-1--phone/error-context.md]]

[[ATTACHMENT|test-results/orders-the-total-fits-the-screen-cw-TC-2-1--phone-retry1/error-context.md]]
]]>
</system-out>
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

    Error Context: ../test-results/orders-the-total-fits-the-screen-cw-TC-2-1--phone/error-context.md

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

    Error Context: ../test-results/orders-the-total-fits-the-screen-cw-TC-2-1--phone-retry1/error-context.md
]]>
</failure>
</testcase>
<testcase name="stock [pwg:TC-3@2] › is counted on the second try" classname="orders.spec.ts" time="0.022">
<system-out>
<![CDATA[
[[ATTACHMENT|test-results/orders-stock-pwg-TC-3-2-is-counted-on-the-second-try-phone/error-context.md]]
]]>
</system-out>
</testcase>
</testsuite>
</testsuites>