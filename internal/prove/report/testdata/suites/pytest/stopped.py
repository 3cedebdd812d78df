def test_before() -> None:
    pass


def test_during() -> None:
    raise KeyboardInterrupt
