<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="2" failures="3" skipped="2" tests="11" time="1.101" timestamp="2026-12-31T09:02:10.434478+00:00" hostname="ci"><testcase classname="test_orders" name="test_placed[cw:TC-1@1]" time="0.012" /><testcase classname="test_orders" name="test_total[wide-cw:TC-2@1]" time="0.074"><failure message="assert 1 == 2">screen = 'wide', size = 1

    @pytest.mark.parametrize("size", [pytest.param(1, id="cw:TC-2@1"), pytest.param(2, id="[pwg:TC-3@2]")])
    @pytest.mark.parametrize("screen", ["wide"])
    def test_total(screen: str, size: int) -&gt; None:
&gt;       assert size == 2
E       assert 1 == 2

test_orders.py:16: AssertionError</failure></testcase><testcase classname="test_orders" name="test_total[wide-[pwg:TC-3@2]]" time="0.011" /><testcase classname="test_orders.TestLabels" name="test_printed" time="0.035"><properties><property name="cw" value="TC-6@1" /><property name="verifies" value="[cw:REQ-1@1]" /></properties></testcase><testcase classname="test_orders" name="test_returned" time="0.000"><skipped type="pytest.skip" message="no returns yet">/ci/pytest/test_orders.py:25: no returns yet</skipped></testcase><testcase classname="test_orders" name="test_refunded" time="0.000"><skipped type="pytest.xfail" message="refunds are broken" /></testcase><testcase classname="test_orders" name="test_counted" time="0.001" /><testcase classname="test_orders" name="test_counted" time="0.000" /><testcase classname="test_orders" name="test_never_counted" time="0.000" /><testcase classname="test_orders" name="test_never_counted" time="0.000"><failure message="ValueError: no stock">@pytest.mark.flaky(reruns=1)
    def test_never_counted() -&gt; None:
&gt;       raise ValueError("no stock")
E       ValueError: no stock

test_orders.py:43: ValueError</failure></testcase><testcase classname="test_orders" name="test_passes_and_cannot_tidy" time="0.000"><error message="failed on teardown with &quot;OSError: cannot tidy up&quot;">@pytest.fixture
    def untidy() -&gt; Iterator[None]:
        yield
&gt;       raise OSError("cannot tidy up")
E       OSError: cannot tidy up

test_orders.py:49: OSError</error></testcase><testcase classname="test_orders" name="test_fails_and_cannot_tidy" time="0.007"><failure message="ValueError: no order">untidy = None

    def test_fails_and_cannot_tidy(untidy: None) -&gt; None:
&gt;       raise ValueError("no order")
E       ValueError: no order

test_orders.py:57: ValueError</failure></testcase><testcase classname="test_orders" name="test_fails_and_cannot_tidy" time="0.000"><error message="failed on teardown with &quot;OSError: cannot tidy up&quot;">@pytest.fixture
    def untidy() -&gt; Iterator[None]:
        yield
&gt;       raise OSError("cannot tidy up")
E       OSError: cannot tidy up

test_orders.py:49: OSError</error></testcase></testsuite></testsuites>