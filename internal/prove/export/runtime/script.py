"""The twins in Python of the helpers in script.ts."""
import hashlib
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from playwright.sync_api import Error, Page, sync_playwright

from .steps import TIMEOUT, current, last_write, require
from .text import collapse, is_date


def read_flags(wanted: dict[str, Any], args: list[str]) -> object:
    """Reads --name VALUE and --name=VALUE."""
    names, given = {each["flag"]: name for name, each in wanted.items()}, {}
    while args:
        flag, inline, text = args.pop(0).partition("=")
        require(flag in names, f"{flag} is no flag")
        require(names[flag] not in given, f"{flag} is given twice")
        require(inline or args, f"{flag} needs a value")
        text = text if inline else args.pop(0)
        try:
            given[names[flag]] = json.loads(text, parse_float=str) if wanted[names[flag]].keys() & {"items", "fields"} else text
        except ValueError:
            raise AssertionError(f"{flag} must be JSON") from None
    return checked({"type": "object", "fields": wanted}, given, "")


def checked(wanted: dict[str, Any], given: Any, name: str) -> object:
    """Returns an input as the steps use it: a number as its text, and a file as its path."""
    value, kind = wanted.get("default") if given is None else given, wanted["type"]
    if value is None:
        require(wanted.get("optional"), f"{name} is missing")
        return None
    if "items" in wanted and isinstance(value, list):
        return [checked(wanted["items"], item, f"{name} item {i}") for i, item in enumerate(value, 1)]
    if "fields" in wanted and isinstance(value, dict):
        for key in value:
            require(key in wanted["fields"], f"{name} has no {key}")
        return {key: checked(field, value.get(key), field.get("flag", f"{key} of {name}")) for key, field in wanted["fields"].items()}
    require(not isinstance(value, (list, dict)), f"{name} is not a valid {kind}")
    text = value if isinstance(value, str) else json.dumps(value)
    longest = wanted.get("max_length", sys.maxsize)
    require(len(text.encode("utf-16-le")) // 2 <= longest, f"{name} has more than {longest} characters")
    forms = {"text": "(?s).*", "boolean": "(?i)true|yes|on|1|false|no|off|0", "integer": "-?(0|[1-9][0-9]*)", "number": r"-?(0|[1-9][0-9]*)(\.[0-9]+)?"}
    fits = is_date(text) if kind == "date" else os.path.isfile(text) if kind == "file" else re.fullmatch(forms.get(kind, "(?!)"), text)
    require(fits, f"{name} is not a valid {kind}")
    return text.lower() in ("true", "yes", "on", "1") if kind == "boolean" else text


@contextmanager
def step(title: str) -> Iterator[None]:
    """Names the step in an error."""
    try:
        yield
    except (AssertionError, Error) as error:
        message = re.sub(r"<Locator frame=<.*?> selector=.(.*?)['\"]>", lambda found: found[1].replace("internal:", "").replace("\\\\", "\\"), str(error))
        raise AssertionError(f"{title}: {message}") from error


def download(page: Page, action: Callable[[], object], *, html: bool = False) -> dict[str, Any]:
    """Takes the action, and saves the file in a new folder within the current one."""
    with page.expect_download(timeout=3 * TIMEOUT) as begun:
        action()
    name, content = begun.value.suggested_filename, Path(begun.value.path()).read_bytes()
    require(html or not re.match(rb"(?i)\s*<(!doctype html|html|head|body)", content[:200]), "a web page has come in place of the file")
    path = Path(tempfile.mkdtemp(prefix="download-", dir=Path.cwd()), Path(name).name)
    path.write_bytes(content)
    return {"name": name, "size": len(content), "sha256": hashlib.sha256(content).hexdigest(), "path": str(path)}


def main(task: Callable[[Page, Any], object], usage: str, wanted: dict[str, Any], variables: list[str], options: dict[str, Any]) -> None:
    """Prints the outputs only if every step has passed. Exits with 2 for a mistake in the flags or the environment, and 1 for any other failure."""
    args = sys.argv[1:]

    def fail(code: int, message: str) -> None:
        for name in variables:
            message = message.replace(os.environ.get(name) or "\0", "***")
        print(message, file=sys.stderr)
        sys.exit(code)

    if args[:1] == ["-h"] or any(arg == "--help" and (i % 2 == 0 or "=" in args[i - 1]) for i, arg in enumerate(args)):
        sys.stdout.buffer.write(f"{usage}\n".encode())
        return
    try:
        inputs = read_flags(wanted, args)
        for name in variables:
            require(os.environ.get(name), f"{name} is not set")
    except AssertionError as error:
        fail(2, f"{error}: see --help")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM_PATH") or None).new_context(**options).new_page()
        try:
            print(json.dumps(task(page, inputs), indent=2))
        except Exception as error:
            said: list[str] = []
            with suppress(Error):
                alerts = current(page).locator("[role=alert], [class*=error], [id*=error]").filter(visible=True).all_inner_texts()
                said = [f"The page says: {text}" for text in dict.fromkeys(collapse(text)[:300] for text in alerts) if text][:5]
            warning = [f"{last_write['request']} was sent. Look at the site before you run this again."] if last_write["request"] else []
            fail(1, "\n".join([str(error), *said, *warning]))
