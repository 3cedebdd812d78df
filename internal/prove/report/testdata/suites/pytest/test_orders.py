from collections.abc import Callable, Iterator

import pytest

tries: list[int] = []


@pytest.mark.parametrize("size", [pytest.param(1, id="cw:TC-1@1")])
def test_placed(size: int) -> None:
    assert size == 1


@pytest.mark.parametrize("size", [pytest.param(1, id="cw:TC-2@1"), pytest.param(2, id="[pwg:TC-3@2]")])
@pytest.mark.parametrize("screen", ["wide"])
def test_total(screen: str, size: int) -> None:
    assert size == 2


class TestLabels:
    def test_printed(self, record_property: Callable[[str, object], None]) -> None:
        record_property("cw", "TC-6@1")
        record_property("verifies", "[cw:REQ-1@1]")


@pytest.mark.skip(reason="no returns yet")
def test_returned() -> None:
    pass


@pytest.mark.xfail(reason="refunds are broken")
def test_refunded() -> None:
    raise ValueError("no refund")


@pytest.mark.flaky(reruns=2)
def test_counted() -> None:
    tries.append(1)
    assert len(tries) == 2


@pytest.mark.flaky(reruns=1)
def test_never_counted() -> None:
    raise ValueError("no stock")


@pytest.fixture
def untidy() -> Iterator[None]:
    yield
    raise OSError("cannot tidy up")


def test_passes_and_cannot_tidy(untidy: None) -> None:
    pass


def test_fails_and_cannot_tidy(untidy: None) -> None:
    raise ValueError("no order")
