"""The helpers of an export in Python. Each has a twin in one of the TypeScript files beside this one."""
import base64
import hashlib
import hmac
import json
import os
import re
import sys
import tempfile
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urljoin, urlsplit

from playwright.sync_api import Dialog, Error, FrameLocator, Locator, Page, Request, Response, expect, sync_playwright

# An export has the functions of page.ts under these names.
VALUES_OF = COLUMN_SPANS = MARK_IN_COLUMN = MARK_IN_ROW = GLANCE_AT = SCROLL_ROWS = IS_VIRTUAL = IS_LIVE = ""
FIELD_KIND = TEXTS_IN = OPTIONS_OF = BOXES_OF = NEXT_FRAMES = ""


# How long to wait for what has to come, in milliseconds.
TIMEOUT = 20_000


# How long to wait for what may never come.
GRACE = 1500


# The requests that the page is waiting for, each with the time at which it counts as a stream that may never end.
loading: dict[Request, float] = {}


def require(condition: object, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)


def watch(page: Page) -> None:
    def on_request(request: Request) -> None:
        if request.resource_type in ("document", "script", "fetch", "xhr"):
            loading[request] = time.monotonic() + TIMEOUT / 4000

    page.context.set_default_timeout(TIMEOUT)
    page.context.on("request", on_request)
    page.context.on("requestfinished", lambda request: loading.pop(request, None))
    page.context.on("requestfailed", lambda request: loading.pop(request, None))


def current(page: Page) -> Page:
    """The window that was opened last."""
    return (page.context.pages or [page])[-1]


def soon(page: Page, check: Callable[[], object], limit: float = TIMEOUT) -> bool:
    """Tries the check as the page is drawn, and reports whether it passed in time."""
    end, frames = time.monotonic() + limit / 1000, 0
    while not check():
        if time.monotonic() > end:
            return False
        frames = min(frames + 2, 12)
        drawn(page, frames)
    return True


def drawn(page: Page, frames: int = 2) -> None:
    try:
        current(page).evaluate(NEXT_FRAMES, frames)
    except Error:
        current(page).wait_for_load_state("domcontentloaded")


def settle(page: Page) -> None:
    """Waits for what the page is loading now, and for what that leads to. It does not wait for a page that never rests."""
    for _ in range(4):
        drawn(page)
        awaited = [request for request, end in loading.items() if end > time.monotonic()]
        if not awaited:
            return
        soon(page, lambda: all(loading.get(request, 0) < time.monotonic() for request in awaited))


def visit(page: Page, url: str) -> None:
    response = page.goto(url)
    status = response.status if response else 200
    require(status < 400, f"the status of {url} is {status}")
    settle(page)


def reach(page: Page, url: str) -> None:
    """Opens the page unless it is open: a sign-in that lives only in the page would not survive loading it again."""
    if urljoin(page.url, url) != page.url:
        visit(page, url)


def appears(element: Locator) -> bool:
    """Whether an element that the page shows only sometimes is there."""
    settle(element.page)
    return soon(element.page, element.filter(visible=True).count, GRACE)


def within(element: Locator) -> Locator:
    """Continues inside the element if it is a frame."""
    is_frame = appears(element) and element.first.evaluate("(el) => el.matches('iframe, frame')")
    return element.content_frame.locator(":root") if is_frame else element


def called(elements: Locator, name: str) -> Locator:
    """The elements that have all of that as their text, their label or their title."""
    text = xpath_text(name)
    return elements.filter(has_text=wholly(name)).or_(elements.locator(f"xpath=self::*[@aria-label={text} or @title={text} or @alt={text}]"))


def xpath_text(text: str) -> str:
    return 'concat("' + collapse(text).replace("\\", "\ufffd").replace('"', "\", '\"', \"") + '", "")'


def under(elements: Locator, heading: str) -> Locator:
    """The elements whose nearest heading, legend or named region is that one."""
    headings = 'ancestor-or-self::*/preceding-sibling::*[self::legend or self::caption or @role="heading" or translate(name(), "123456h", "......H")="H."]'
    regions = "ancestor::*[@aria-label and (@role or self::section or self::dialog or self::nav or self::form)]"
    return elements.locator(f"xpath=self::*[({headings} | {regions})[last()][normalize-space()={xpath_text(heading)} or @aria-label={xpath_text(heading)}]]")


def introduced_by(elements: Locator, text: str) -> Locator:
    """The elements that come straight after that text."""
    return elements.locator(f"xpath=self::*[ancestor-or-self::*[position() < 4][preceding-sibling::*][1]/preceding-sibling::*[1][normalize-space()={xpath_text(text)}]]")


def leading_to(links: Locator, word: str) -> Locator:
    """The links that add that one word to the address of the page. They all lead to the same place, so the first will do."""
    url = urlsplit(links.page.url)
    path = f"{url.path.removesuffix('/')}/{word}"
    tests = " or ".join(f"@href={xpath_text(href)}" for href in (path, f"{url.scheme}://{url.netloc}{path}", word))
    return links.locator(f"xpath=self::*[{tests}]").first


def nth_of(elements: Locator, nth: int, count: int) -> Locator:
    """An element that is known only by its place. That means nothing among another number of them."""
    expect(elements).to_have_count(count, timeout=TIMEOUT)
    return elements.nth(nth - 1)


def line_of(controls: Locator, index: int, *, first: int, count: int = 0, advances: bool = False) -> Locator:
    """The control for one item of a list. Before the first there must be that many, or the form has other lines already."""
    if index == 0 and count:
        expect(controls).to_have_count(count, timeout=TIMEOUT)
    return controls.nth(first - 1 + (index if advances else 0))


def field_in(element: Locator) -> Locator:
    """The field that the element is or wraps."""
    element.wait_for()
    fields = "input:not([type=hidden]), textarea, select, iframe, [contenteditable=true], [role=checkbox], [role=switch]"
    is_field = element.evaluate("(el, css) => el.matches(`${css}, label`) || el.closest('[contenteditable=true]') !== null", fields)
    inside = element.locator(fields).filter(visible=True)
    field = element if is_field or not inside.count() else inside.first if inside.first.get_attribute("maxlength") == "1" else inside
    return field.content_frame.locator("body") if field.evaluate("(el) => el.matches('iframe')") else field


# The fields that were filled last: how to tell that each has lost its value, and how to fill it again.
filled: list[tuple[Locator, Callable[[], bool], Callable[[], object]]] = []


def check_fields(page: Page) -> None:
    """A page may empty a field after it was filled, as it does when its script comes late."""
    settle(page)
    fields = filled.copy()
    for _, lost, refill in fields:
        if lost():
            refill()
            fields[-1][0].focus()
    for field, lost, _ in fields:
        require(not lost(), f"{field} has lost its value")
    filled.clear()


def enter(field: Locator, text: str) -> bool:
    """Leaves exactly that text in the field, and reports whether that is a change."""
    kind = field.evaluate(FIELD_KIND)
    require(kind != "none", f"{field} is read-only or a code editor, and takes no typed text")
    if kind == "boxes" and len(text) > 1:
        boxes = field.locator("xpath=self::* | following::input[@maxlength=1]")
        require(boxes.count() >= len(text), f"there are too few boxes from {field}")
        for i, character in enumerate(text):
            boxes.nth(i).press_sequentially(character)
        return True

    def shown() -> str:
        with suppress(Error, IndexError):
            return field.evaluate_all(TEXTS_IN)[0]
        return text  # a field that has gone has moved the page on

    def lost() -> bool:
        return not same_text(text, shown())

    was = shown()
    field.fill(text)
    field.page.keyboard.press("Shift")  # some pages read a field only when a key comes up
    # A mask wants keys, and may shift digits in from the right. A line break would be the Enter key.
    decimals = re.fullmatch(r"\D*[\d,]+\.(\d+)", shown())
    digits = f"{Decimal(text):.{len(decimals[1])}f}" if decimals and re.fullmatch(r"\d+(\.\d+)?", text) else text
    for keys in [] if re.search(r"[\r\n\t]", text) else [text, "".join(filter(str.isalnum, digits))]:
        if not lost():
            break
        field.press("ControlOrMeta+A")
        field.press("Backspace")
        field.press_sequentially(keys)
        drawn(field.page)
    require(not lost(), f"{field} does not keep what is typed")
    filled.append((field, lost, lambda: enter(field, text)))
    return was != text


def tick(box: Locator, wanted: bool) -> bool:
    """Sets a checkbox, a radio button or a switch, and reports whether that is a change."""
    changes = box.is_checked() != wanted
    if changes:
        try:
            box.click(trial=True, timeout=GRACE)
        except Error:  # a box that is drawn by its label cannot be clicked itself
            box.dispatch_event("click")
        else:
            box.click()

    def lost() -> bool:
        return box.count() == 1 and box.is_checked() != wanted

    require(soon(box.page, lambda: not lost(), GRACE), f"{box} does not become {wanted}")
    filled.append((box, lost, lambda: tick(box, wanted)))
    return changes


def places_of(control: Locator, labels: list[str], options: Callable[[], list[dict[str, Any]]]) -> list[int]:
    """Waits until each label is that of exactly one option, and returns their places. Letter case counts only where it tells two apart."""

    def places(label: str) -> list[int]:
        offered = {i: collapse(option["label"]) for i, option in enumerate(options()) if option["label"] is not None}
        exact = [i for i, text in offered.items() if text == collapse(label)]
        return exact or [i for i, text in offered.items() if text.lower() == collapse(label).lower()]

    found = []
    for label in labels:
        soon(control.page, lambda: places(label), TIMEOUT / 4)
        own = places(label)
        require(len(own) == 1, f"{control} has {len(own)} options that are {label!r}")
        found += own
    return found


def choose(select: Locator, labels: list[str]) -> bool:
    """Chooses in a select by the whole label, or by each of several, and reports whether that is a change."""
    places = places_of(select, labels, lambda: select.evaluate(OPTIONS_OF))
    wanted = [option["label"] for i, option in enumerate(select.evaluate(OPTIONS_OF)) if i in places]

    def held() -> list[str]:
        return [option["label"] for option in select.evaluate(OPTIONS_OF) if option["chosen"]]

    changes = held() != wanted
    if changes:
        select.select_option(index=places)
    filled.append((select, lambda: select.count() == 1 and held() != wanted, lambda: choose(select, labels)))
    return changes


def choose_boxes(group: Locator, labels: list[str]) -> bool:
    """Ticks the radio button, or exactly the checkboxes, with those labels in a group."""
    name = group.evaluate("(el) => (el.matches('input') ? el.getAttribute('name') : null)")
    boxes = group.locator("[type=radio], [type=checkbox], [role=radio], [role=checkbox]")
    if name is not None:
        boxes = group.locator(f"xpath=ancestor::*[self::form or self::body][1]//input[@name={xpath_text(name)}]")
    places = places_of(group, labels, lambda: boxes.evaluate_all(BOXES_OF))
    changes = False
    for i, box in enumerate(boxes.all()):
        if i in places or not box.evaluate("(el) => el.matches('[type=radio], [role=radio]')"):
            changes = tick(box, i in places) or changes
    return changes


def choose_option(scope: Page | FrameLocator, box: Locator, label: str) -> bool:
    """Picks from a list that a script opens, such as an autocomplete. Typed text alone is no choice."""
    option = scope.get_by_role("option", name=wholly(label)).and_(scope.locator(":not(option)")).filter(visible=True)
    if not option.count():
        box.click()
    drawn(box.page)
    search = scope.locator("input:focus:read-write")
    # A site may search by the name alone, and show more than that in the label.
    for words in dict.fromkeys([label, re.split("[ ,:]", label)[0]]) if search.count() else []:
        search.fill(words)
        box.page.keyboard.press("Shift")
        if soon(box.page, option.count, TIMEOUT / 4):
            break
    settle(box.page)
    expect(option, f"the option {label!r}").to_have_count(1, timeout=GRACE)
    option.click()
    require(soon(box.page, lambda: not option.count() or option.get_attribute("aria-selected") == "true", TIMEOUT / 4), f"{box} does not take the option")
    return True


def choose_in(scope: Page | FrameLocator, element: Locator, labels: list[str]) -> bool:
    """Chooses in whatever kind of control the element is, labels or wraps."""
    kind = element.evaluate("""(target) => {
      const el = target instanceof HTMLLabelElement ? target.control ?? target : target;
      return el.matches('select') ? 'select' : el.querySelector('select')?.checkVisibility() ? 'wrapper'
        : el.matches('[type=radio], :has([type=radio], [type=checkbox], [role=radio], [role=checkbox])') ? 'boxes' : 'script';
    }""")
    if kind == "boxes":
        return choose_boxes(element, labels)
    if kind != "script":
        return choose(element if kind == "select" else element.locator("select"), labels)
    require(len(labels) == 1, f"a script draws {element}, in which only one option can be chosen")
    return choose_option(scope, element, labels[0])


def attach(element: Locator, files: list[str]) -> None:
    """Gives the files to a file input, or to the chooser that the element opens."""
    field = element.locator('xpath=descendant-or-self::input[@type="file"]')
    element.wait_for(state="attached")
    if field.count():
        field.set_input_files(files)
        return
    with element.page.expect_file_chooser() as chooser:
        element.click()
    chooser.value.set_files(files)


def file_name(file: str) -> str:
    return Path(file).name


# The last write that left, if one has, and the lines that the page showed just before it.
last_write: dict[str, Any] = {"request": "", "lines_before": []}


def lines_of(page: Page) -> list[str]:
    """The lines of text in the window and its frames."""
    texts = []
    for frame in page.frames:
        with suppress(Error):
            texts += frame.locator("body").evaluate_all(VALUES_OF, {}) if frame.url else []
    return "\n".join(texts).split("\n")


def is_request(request: Request, shape: str) -> bool:
    """Whether the request is such as "POST /orders/*", where a star is any one part of the path."""
    pattern = "[^/]*".join(map(re.escape, shape.removesuffix("/").split("*"))) + "/?(;[^/]*)?"
    return bool(re.fullmatch(pattern, f"{request.method} {unquote(urlsplit(request.url).path)}"))


def perform(
    page: Page, action: Callable[[], object], *, reads: Sequence[str] = (), writes: Sequence[str] | None = None, redirects: bool = False,
    navigates: bool = False, changes: Locator | None = None, attribute: str = "", must_change: bool = False, dialog: str = "", answer: str | None = None,
) -> Page:
    """Takes an action, and waits for its effect: the requests that it sends, the page that it opens, and a change to what is read next.

    It returns the window to go on in. An action that returns False had nothing to do.
    """
    replies: list[Response] = []
    moves: list[object] = []

    def answered(shape: str) -> list[Response]:
        return [reply for reply in replies if is_request(reply.request, shape)]

    def under_way(shape: str) -> bool:
        return any(is_request(request, shape) for request in loading)

    def glance() -> object:
        with suppress(Error):
            return changes and changes.evaluate_all(VALUES_OF, {"attribute": attribute})

    def on_request(request: Request) -> None:
        last_write["request"] = next((shape for shape in writes or () if is_request(request, shape)), last_write["request"])

    def on_dialog(asked: Dialog) -> None:
        if dialog == "accept" or asked.type == "beforeunload":
            asked.accept(answer)
        else:
            asked.dismiss()

    before = glance()
    if writes is not None:
        last_write["lines_before"] = lines_of(page)
    if writes == []:
        last_write["request"] = "A message over a WebSocket"
    listeners: list[Any] = [
        (page, "framenavigated", lambda frame: moves.append(frame)), (page.context, "response", lambda reply: replies.append(reply)),
        (page.context, "request", on_request), (page.context, "dialog", on_dialog),
    ]
    for source, event, listener in listeners:
        source.on(event, listener)
    try:
        try:
            if action() is False and writes is None:
                return page
        except Error:
            if not page.is_closed():
                raise
        for shape in [*(writes or ()), *reads]:
            soon(page, lambda: answered(shape) or under_way(shape), TIMEOUT / 2)
            soon(page, lambda: answered(shape) or not under_way(shape), 3 * TIMEOUT)
            require(answered(shape), f"the site has not answered {shape}")
            for reply in answered(shape):
                check_reply(reply)
        # A form that comes back in place of a redirect has not been taken.
        require(not redirects or any(reply.status >= 300 for shape in writes or () for reply in answered(shape)), "the site has not moved on from the form")
        if navigates:
            require(soon(page, lambda: moves or current(page) != page), "no new page has come")
            with suppress(Error):  # a window may close itself
                current(page).wait_for_load_state()
        settle(page)
        if changes and not soon(page, lambda: glance() != before, TIMEOUT if must_change else GRACE):
            # What is as it was may be the result, unless it had to change or its request has failed.
            require(not must_change and all(reply.status < 500 for reply in replies), f"{changes} is as it was before")
        shown = [reply.status for reply in replies if reply.request.is_navigation_request() and reply.url == current(page).url] or [200]
        require(shown[-1] < 400, f"the status of the new page is {shown[-1]}")
        return current(page)
    finally:
        for source, event, listener in listeners:
            source.remove_listener(event, listener)
        if writes is not None or navigates:
            filled.clear()


def check_reply(reply: Response) -> None:
    """A site may say no by its status, or in the body of a 200."""
    about = f"{reply.request.method} {urlsplit(reply.url).path}"
    require(reply.status < 400, f"the status of {about} is {reply.status}")
    body = None
    with suppress(Error, ValueError):
        body = reply.json() if "json" in reply.headers.get("content-type", "") else None
    refused = isinstance(body, dict) and (body.get("success") is False or body.get("ok") is False or (body.get("errors") and not body.get("data")))
    require(not refused, f"the site's answer to {about} is a refusal")


def confirmed(page: Page, text: str, inputs: dict[str, Any] | None = None) -> None:
    """Waits for the site's word that a write has worked. It has to be new, and "could not be saved" does not say "saved"."""
    words = collapse(text).lower()
    fresh: list[str] = []

    def affirms(line: str) -> bool:
        lead = line.partition(words)[0] if words else ""
        for own in (inputs or {}).values():  # what was typed denies nothing: "Do not disturb was saved"
            lead = lead.replace(collapse(own).lower(), "it") if isinstance(own, str) and " " in own.strip() else lead
        return not re.search(r"((\bnot|n.t|\bnever|\bcannot|\bunable|\bfailed|\bno|\bnothing|\bnone|\b0)( [a-z]+){0,3} |\bun)$", lead)

    def bearing(lines: list[str]) -> Counter[str]:
        found = Counter(line.lower() for line in lines if words in line.lower())
        return found if found or words not in " ".join(lines).lower() else Counter([words])  # it may run over several lines

    def news() -> list[str]:
        fresh[:] = bearing(lines_of(current(page))) - bearing(last_write["lines_before"])
        return fresh

    soon(page, news)
    require(any(map(affirms, fresh)), f"the site has not confirmed with {text!r}")
    expect(current(page).locator("[aria-invalid=true]").filter(visible=True), "the fields that are marked as wrong").to_have_count(0)


def read(element: Locator, *, attribute: str = "", pattern: re.Pattern[str] | None = None) -> str:
    """The value of an element, or the first group of the pattern in it. A value that is empty may only be late."""
    element.wait_for()

    def values() -> list[str]:
        return element.evaluate_all(VALUES_OF, {"attribute": attribute})

    soon(element.page, lambda: any(pattern.search(text) if pattern else text for text in values()), TIMEOUT if pattern else GRACE)
    found = values()
    require(len(found) == 1, f"{element} has {len(found)} values")
    return kept(found[0], pattern)


def kept(text: str, pattern: re.Pattern[str] | None) -> str:
    if not pattern:
        return text
    found = pattern.search(text)
    if not found:
        raise AssertionError(f"{text!r} does not match {pattern.pattern}")
    return found[min(1, pattern.groups)] or ""


def signed_in(page: Page) -> None:
    """A stranger may be shown the same page with less on it."""
    words = r"(?i)(log|sign)[ _-]?(out|off)\b|abmelden|déconnexion|cerrar sesión|uitloggen"
    require(soon(page, lambda: re.search(words, page.content()), TIMEOUT / 4), "the page does not offer to sign out")


def new_mark() -> str:
    """A name for an attribute that no element has yet."""
    return f"data-found-{os.urandom(6).hex()}"


def in_column(elements: Locator, header: str) -> Locator:
    """Those of the elements that stand under that header of their table."""
    mark = new_mark()
    settle(elements.page)
    found = soon(elements.page, lambda: elements.evaluate_all(MARK_IN_COLUMN, {"mark": mark, "spans": elements.evaluate_all(COLUMN_SPANS, header)}))
    require(found, f"there is no {elements} in the column {header!r}")
    return elements.locator(f"xpath=self::*[@{mark}]")


def in_row(elements: Locator, value: str, header: str = "") -> Locator:
    """Those of the elements that are in the one row that shows all of the value: Ann Lee is not Ann Leeds."""
    page, mark = elements.page, new_mark()

    def places() -> list[float]:
        return elements.evaluate_all(MARK_IN_ROW, {"mark": mark, "value": value, "spans": elements.evaluate_all(COLUMN_SPANS, header) if header else None})

    settle(page)
    soon(page, elements.count, TIMEOUT / 2)
    if elements.evaluate_all(IS_VIRTUAL):
        # The list is gone through twice: to be sure that no other row is like it, and then to stop at it.
        elements.evaluate_all(SCROLL_ROWS, True)
        settle(page)
        found = places()
        while scroll_on(elements):
            found += places()
        require(all(abs(top - found[0]) <= 8 for top in found), f"several rows show {value!r}")
        elements.evaluate_all(SCROLL_ROWS, True)
        settle(page)
        while not places() and scroll_on(elements):
            pass
    require(soon(page, places, TIMEOUT / 4), f"no row shows {value!r}")
    return elements.locator(f"xpath=self::*[@{mark}]")


def scroll_on(rows: Locator) -> bool:
    """Scrolls on, and gives the page the time to draw other rows. Reports whether it has moved."""
    before = rows.evaluate_all(GLANCE_AT)
    if not rows.evaluate_all(SCROLL_ROWS, False):
        return False
    soon(rows.page, lambda: rows.evaluate_all(GLANCE_AT) != before, GRACE / 4)
    settle(rows.page)
    return True


def read_list(
    rows: Locator, columns: list[dict[str, Any]], *, next_page: Locator | None = None, first_page_only: bool = False, count: str = "",
    served: bool = False, always_shown: Sequence[str] = (),
) -> list[dict[str, Any]]:
    """Reads all of a list: it scrolls to the end of each page, and turns the pages. A part of a list is no answer."""
    page, seen = rows.page, set()
    everything: list[dict[str, Any]] = []

    def texts() -> object:
        with suppress(Error):
            return tuple(rows.all_text_contents())

    while True:
        entries = read_page(rows, columns, served, always_shown)
        # "Load more" shows the earlier rows again.
        grown = [entry["text"] for entry in everything] == [entry["text"] for entry in entries[: len(everything)]]
        everything = entries if grown else everything + entries
        before = texts()
        require(before not in seen and len(seen) < 1000, "the pages of the list never end")
        seen.add(before)
        if not entries or not next_page or not next_page.count() or not next_page.first.evaluate(IS_LIVE):
            break
        next_page.first.click()
        require(soon(page, lambda: texts() != before), "the next page of the list has not come")
        page.wait_for_load_state()
    records = [entry["values"] for entry in everything if "values" in entry]
    if not first_page_only:
        pager = page.locator("[class*=pagin i], [class*=pager i], [class*=paging i], [aria-label*=pag i]:not(body)").locator("a[href], button")
        words = re.compile(r"^\s*next" if next_page else r"^\s*(next|2\s*$)|load more", re.IGNORECASE)
        onward = page.locator("a[rel~=next]").or_(pager.filter(has_text=words)).filter(visible=True)
        require((next_page and next_page.count()) or not any(control.evaluate(IS_LIVE) for control in onward.all()), "the list goes on")
        phrase = r"(\d[\d,.']*)".join(map(re.escape, count.split("#"))) if count else "(?!)"
        totals = [int(re.sub(r"\D", "", found.groups()[-1])) for found in re.finditer(phrase, " ".join(lines_of(page)))]
        require(not totals or len(records) in totals, f"{len(records)} rows were read, and the page gives their number as {totals}")

    def value(column: dict[str, Any], found: set[str], row: int) -> object:
        require(len(found) == 1 or (not found and column.get("sparse")), f"row {row} has {len(found)} values for {column['name']}")
        text = "".join(found)
        return column.get("convert", str)(text and kept(text, column.get("pattern")))

    return [{column["name"]: value(column, set(found), row) for column, found in zip(columns, values)} for row, values in enumerate(records, 1)]


def read_page(rows: Locator, columns: list[dict[str, Any]], served: bool, always_shown: Sequence[str]) -> list[dict[str, Any]]:
    """The rows of one page. There are none only where the page says so."""
    page = rows.page
    entries: list[dict[str, Any]] = []

    def news(pattern: str) -> bool:
        lines = [line for line in lines_of(page) if len(line) <= 200 and re.search(pattern, line, re.IGNORECASE | re.ASCII)]
        return any(line not in always_shown and re.sub(r"[1-9][\d,.]*", "#", line) not in always_shown for line in lines)

    def busy() -> bool:
        return news(r"^\W*(loading|searching|fetching|please wait)( \w+){0,3} ?(…|\.\.+)?$") or rows.locator('xpath=ancestor-or-self::*[@aria-busy="true"]').count() > 0

    def says_empty() -> bool:
        return not news(r"permission|not authori[sz]ed|session (has )?expired|\berror\b|\bfailed\b") and bool(
            news(r"(^|[\s(])0 (results?|records?|items?|rows?|entries|matches|hits|found)\b|^0 [a-z]{3,}|^(results|matches|total):? \(?0\)?$|^(no|keine?|aucune?) \w+")
            or news(r"\b(there (are|were|is)|you have|found|returned) no \w+|\bnothing (was )?(found|to |here|match)|\b(did not|didn.t) (match|find)|\bis empty\b")
            or (served and "header" in columns[0] and page.locator("table:not(:has(td)) th").filter(has_text=columns[0]["header"]).count())
        )

    def read_on() -> bool:
        merged = None if busy() else read_view(rows, columns, entries)
        entries[:] = entries if merged is None else merged
        return merged is not None

    def has_records() -> bool:
        entries.clear()
        return read_on() and any("values" in entry for entry in entries)

    settle(page)
    rows.evaluate_all(SCROLL_ROWS, True)
    settle(page)
    # Many pages say "No records" until the records come.
    if not soon(page, has_records, GRACE):
        require(soon(page, lambda: has_records() or (not busy() and says_empty())), f"there are no rows at {rows}, and no word that there are none")
        if not any("values" in entry for entry in entries):
            return []
    while scroll_on(rows):
        require(soon(page, read_on) and len(entries) < 50_000, "the rows that follow those already read have not come")
    declared = rows.first.evaluate("(row) => Number(row.closest('[aria-rowcount]')?.ariaRowCount ?? 0)")
    require(len(entries) + 2 >= declared or not rows.evaluate_all(IS_VIRTUAL), f"{len(entries)} rows were read, and the grid declares {declared}")
    return entries


def read_view(rows: Locator, columns: list[dict[str, Any]], seen: list[dict[str, Any]]) -> list[dict[str, Any]] | None:
    """Adds the rows that are drawn now to those seen, which they have to overlap. It gives nothing while the page is changing."""
    view = rows.evaluate_all(GLANCE_AT)
    glance = [line["text"] for line in view]
    starts = [at for at in range(len(seen)) if all(line["text"] == text for line, text in zip(seen[at : at + len(view)], glance))]
    if seen and not (starts and view):
        return None
    added = view[len(seen) - min(starts, key=lambda at: abs(seen[at]["top"] - view[0]["top"]), default=0) :]
    spans = [dict(enumerate(rows.evaluate_all(COLUMN_SPANS, column["header"]))) if "header" in column else {} for column in columns]
    for entry in added:
        row, values, lacking = rows.nth(entry["index"]), [], []
        for column, own in zip(columns, spans):
            cells, span = row, own.get(entry["index"])
            if "header" in column:
                cells = row.locator(":scope > :is(td, th), [role=cell], [role=gridcell], [role=rowheader]")
            if "header" in column and not span:
                lacking.append(column["header"])
            found = column["find"](cells) if "find" in column else cells
            values.append([] if column.get("header") in lacking else found.evaluate_all(VALUES_OF, {"attribute": column.get("attribute"), "span": span}))
        texts = [text for found in values for text in found]
        # A header, a spacer and a word that there are no rows are no records.
        is_note = len(view) == len(texts) == 1 and re.match(r"(?i)(no|0|nothing)\b.{0,40}\b(found|results?|match|records?|data|items?|entries)", entry["text"])
        is_header = row.locator('xpath=self::*[ancestor::thead or .//*[@role="columnheader"] or (th and not(td))]').count()
        if texts and any(map(str.isalnum, entry["text"] + "".join(texts))) and not is_note and not is_header:
            require(not lacking, f"the list has no column {lacking}")
            entry["values"] = values
    return seen + added if glance == [line["text"] for line in rows.evaluate_all(GLANCE_AT)] else None


def collapse(text: str) -> str:
    return " ".join(text.split())


def literally(text: str) -> str:
    """The text as a part of a regular expression. Playwright's selectors have their own use for quotes and for >."""
    return re.sub("[\"'`>]", lambda mark: f"\\x{ord(mark[0]):x}", re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", text))


def wholly(name: str) -> re.Pattern[str]:
    """Matches all of a name, in any letter case, with or without the star of a required field."""
    return re.compile(r"^\s*" + literally(collapse(name)).replace(" ", r"\s+") + r"\s*\*?\s*$", re.IGNORECASE)


def in_quotes(text: str) -> str:
    """The text as it stands between the quotes of a selector."""
    return re.sub(r"""["'\\]""", r"\\\g<0>", collapse(text))


def in_xpath(text: str, mark: str) -> str:
    """The text as it stands between the quotes of an XPath, which has no way to escape one."""
    require("\\" not in text and (mark not in text if mark else re.fullmatch("[0-9]+", text)), f"{text!r} cannot be put in an XPath")
    return text


def in_css(text: str) -> str:
    """The text as a part of a name in CSS."""
    return re.sub("[^a-zA-Z]", lambda mark: f"\\{ord(mark[0]):06x}", text)


def in_query(text: str) -> str:
    return quote(text, safe="!*'()")


def in_path(text: str) -> str:
    require(text not in ("", ".", ".."), f"{text!r} in an address would lead to another page")
    return quote(text, safe="!*'()")


def on_hosts(address: str, base: str, hosts: list[str]) -> str:
    """An address that an input decides has to be on one of the site's hosts."""
    url = urlsplit(urljoin(base, address.replace("\\", "/")))
    require(url.scheme in ("http", "https") and url.netloc.lower() in [urlsplit(base).netloc, *hosts], f"{address} is not on the site")
    return url.geturl()


def same_text(typed: str, shown: str) -> bool:
    """Whether a field says what was typed. It may change the letter case or the format, and nothing else."""

    def amount(text: str) -> str:
        return re.sub(r"(\.\d*?)0+$", r"\1", re.sub(r",(?=\d{3}\b)", "", text.strip("$€£¥ "))).removesuffix(".")

    a, b = (collapse(re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", text))).lower() for text in (typed, shown))
    if a == b or (re.fullmatch(r"-?\d+(\.\d+)?", a) and amount(a) == amount(b)):
        return True
    if not a:  # a mask may go on showing its pattern
        return not any(map(str.isalnum, b))
    # A mask adds separators to a code, or drops them. One that has moved makes 1/11 into 11/1.
    own, other = (re.findall("[^ ()/-]+", text) for text in (a, b))
    is_code = len(re.findall("[0-9]", a)) >= 6 and not a.startswith("-") and not b.startswith("-") and "".join(own) == "".join(other)
    return is_code and (len(own) == 1 or len(other) == 1 or own == other)


def write_number(value: str, *, point: str = ".", group: str = "", decimals: int = 0, lakhs: bool = False) -> str:
    """A number as the site writes it. It stays text throughout, so that no digit is rounded away."""
    found = re.fullmatch(r"(-?(?:0|[1-9]\d*))(?:\.(\d+))?", value, re.ASCII)
    if not found:
        return value
    rest = (found[2] or "").rstrip("0").ljust(decimals, "0")
    return re.sub(r"\B(?=(\d\d)*\d{3}$)" if lakhs else r"\B(?=(\d{3})+$)", group, found[1]) + (rest and point + rest)


def write_date(value: str, layout: str, names: dict[str, list[str]] | None = None) -> str:
    """An ISO date as the site writes it. names has the site's words for the parts of the layout that are no numbers."""
    # Two digits stand for the years from 1969 to 2068.
    if not is_date(value) or ("YYYY" not in layout and not 1969 <= int(value[:4]) <= 2068):
        return value
    day = date.fromisoformat(value)
    places = {"M": day.month - 1, "D": day.day - 1, "d": day.isoweekday() % 7}
    parts = {"YYYY": value[:4], "YY": value[2:4], "MM": value[5:7], "M": str(day.month), "DD": value[8:], "D": str(day.day)}
    parts |= {part: words[places[part[0]]] for part, words in (names or {}).items()}
    return re.sub(r"\[([^\]]*)\]|YYYY|YY|M{1,4}|Do|DD|D|d{3,4}", lambda part: parts[part[0]] if part[1] is None else part[1], layout)


def to_money(text: str, point: str = "") -> dict[str, Any] | None:
    """An amount with its currency, or None where the page shows none. With no decimal mark given, it takes only what has one meaning."""
    if re.fullmatch(r"[\s–—-]*", text):
        return None
    parts = re.fullmatch(r"(\D*?)([.,]?\d(?:[\d.,'’ ]*\d)?)(?:[.,][-–—]{1,2})?(\D*)", re.sub(r"(?i)^(\D*[a-z]\.)(\d)", r"\1 \2", collapse(text)), re.ASCII)
    before, digits, after = parts.groups() if parts else ("", "", "")
    signs = re.sub("[^-()#]", "", re.sub("[−–]", "-", f"{before}#{after}"))
    units = re.findall("[^-−–+() ]+", f"{before} {after}")
    readings = set()
    for mark in point or ".,":
        group = "[,'’ ]" if mark == "." else "[.'’ ]"
        if found := re.fullmatch(rf"(0?|[1-9]\d*|[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}})(?:[{mark}](\d+))?", digits):
            readings.add(float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0")))
    known = all(re.fullmatch(r"[A-Z]{3}|[A-Z]{0,3}[$¢£¥\u20a0-\u20cf]|(kr|zł|Kč|Ft|lei|S?Fr|Rs|Rp|RM|TL|R)\.?|[円元원]", unit) for unit in units)
    exact = digits and len(readings) == 1 and known and signs in ("#", "-#", "#-", "(#)") and len(re.sub(r"\D", "", digits)) <= 15
    require(exact, f"{text!r} is no number that can be read exactly")
    amount = readings.pop() * (1 if signs == "#" else -1)
    codes = [unit for unit in units if re.fullmatch("[A-Z]{3}", unit)]
    return {"amount": int(amount) if amount.is_integer() else amount, "currency": [*codes, *units, None][0]}


def to_number(text: str, point: str = "") -> float | None:
    money = to_money(text, point)
    require(not money or not money["currency"], f"{text!r} is no plain number")
    return money["amount"] if money else None


def to_integer(text: str, point: str = "") -> float | None:
    # 1,234 has only one meaning as a whole number.
    number = to_number(text if point else re.sub(r"[.,](?=\d{3}(\D|$))", " ", text), point)
    require(not isinstance(number, float), f"{text!r} is no whole number")
    return number


def to_date(text: str, order: str, months: Sequence[str] = ()) -> str | None:
    """An ISO date, or None where the page shows none. order is such as DMY, and months has the names of each, with spaces between."""
    if re.fullmatch(r"[\s–—-]*", text):
        return None
    day = re.sub(r"(?i)(T|\s)\d\d?(:\d\d|\s?[ap]\.?m\b).*$", "", text).lower()
    named = [i + 1 for word in re.split(r"[\s\d.,/-]+", day) for i, names in enumerate(months) if word in names.split(" ")]
    parts = [part for part in order if part != "M" or not months]
    joined = re.fullmatch("".join(r"(\d{4}|\d\d)" if part == "Y" else r"(\d\d)" for part in parts), day.strip())
    numbers = joined.groups() if joined else re.findall("[0-9]+", day)
    found = {"Y": "", "M": str(named[-1]) if named else "", "D": ""} | dict(zip(parts, numbers))
    century = "" if len(found["Y"]) != 2 else "20" if int(found["Y"]) < 69 else "19"
    iso = f"{century}{found['Y']}-{found['M']:0>2}-{found['D']:0>2}"
    require(len(numbers) == len(parts) and is_date(iso), f"{text!r} is no date in the order {order}")
    return iso


def is_date(text: str) -> bool:
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat() == text
    return False


def reused(output: object) -> str:
    """An output as a later step uses it. That step must not go ahead with a blank."""
    value = output["amount"] if isinstance(output, dict) else output
    require(value not in (None, ""), "a value that a later step needs was not read")
    return value if isinstance(value, str) else f"{Decimal(str(value)):f}"


def one_time_code(seed: str) -> str:
    """The current one-time code of a seed, which is in base32 or an otpauth:// address."""
    query = dict(parse_qsl(urlsplit(seed.strip()).query)) if seed.strip().lower().startswith("otpauth:") else {"secret": seed}
    letters = re.sub(r"[\s=-]", "", query.get("secret", "").upper())
    require(re.fullmatch("[A-Z2-7]{10,}", letters), "the seed of the one-time code is not base32")
    counter = int(time.time()) // int(query.get("period", 30))
    mac = hmac.digest(base64.b32decode(letters + "=" * (-len(letters) % 8)), counter.to_bytes(8, "big"), query.get("algorithm", "SHA1").lower())
    at, digits = mac[-1] & 15, int(query.get("digits", 6))
    return str((int.from_bytes(mac[at : at + 4], "big") & 0x7FFFFFFF) % 10**digits).zfill(digits)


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
        raise AssertionError(f"{title}: {error}") from error


def download(element: Locator, *, html: bool = False) -> dict[str, Any]:
    """Clicks, and saves the file in a new folder within the current one."""
    with element.page.expect_download(timeout=3 * TIMEOUT) as started:
        element.click()
    name, content = started.value.suggested_filename, Path(started.value.path()).read_bytes()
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
