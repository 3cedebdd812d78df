"""The twins in Python of the helpers in steps.ts."""
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from playwright.sync_api import Dialog, Error, Locator, Page, Request, Response, expect

from .fields import filled
from .text import collapse, wholly

# An export has the functions that run in the browser under these names.
NEXT_FRAMES = NOTE_TIMERS = TIMERS_HAVE_RUN = VALUES_OF = ""


# How long to wait for what has to come, in milliseconds.
TIMEOUT = 20_000


# How long to wait for what may never come.
GRACE = 1500


# The requests that the page is waiting for, each with the time at which it counts as a stream that may never end.
loading: dict[Request, float] = {}


def require(condition: object, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)


# The texts that the caller gave. Where the page repeats one, its words say nothing of how a write went.
given_texts: list[str] = []


# The hosts from which a page has been loaded.
shown_hosts: set[str] = set()


def watch(page: Page, inputs: dict[str, Any] | None = None) -> None:
    def on_request(request: Request) -> None:
        if request.is_navigation_request() and request.method == "GET":
            shown_hosts.add(urlsplit(request.url).netloc)
        if request.resource_type in ("document", "script", "fetch", "xhr"):
            loading[request] = time.monotonic() + TIMEOUT / 4000

    values: list[Any] = [inputs]
    for value in values:
        values += value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    given_texts.extend(collapse(value).lower() for value in values if isinstance(value, str))
    page.context.add_init_script(f"({NOTE_TIMERS})()")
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


def started(page: Page) -> None:
    """Waits until a new page has run what it put off as it loaded, such as the script that wires its form."""
    with suppress(Error):
        soon(page, lambda: current(page).evaluate(TIMERS_HAVE_RUN))
    settle(page)


def visit(page: Page, url: str) -> None:
    response = page.goto(url)
    status = response.status if response else 200
    require(status < 400, f"the status of {url} is {status}")
    started(page)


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
    page: Page, action: Callable[[], object], *, reads: Sequence[str] = (), writes: Sequence[str] | None = None, off_site: bool = False,
    carries: Sequence[str] = (), redirects: bool = False, navigates: bool = False, changes: Locator | None = None, attribute: str = "",
    must_change: bool = False, dialog: str = "", answer: str | None = None,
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
        # A write may have gone to another address than the one that was taught.
        other = writes and last_write["request"] not in writes and request.method != "GET" and f"{request.method} {urlsplit(request.url).path}"
        last_write["request"] = next((shape for shape in writes or () if is_request(request, shape)), other or last_write["request"])

    def on_dialog(asked: Dialog) -> None:
        if dialog == "accept" or asked.type == "beforeunload":
            asked.accept(answer)
        else:
            asked.dismiss()

    before, hosts = glance(), None if off_site else shown_hosts.copy()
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
        if navigates and writes is None:
            started(page)
        else:
            settle(page)
        check_writes([reply.request for reply in replies], writes or (), carries, hosts)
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


def check_writes(requests: list[Request], shapes: Sequence[str], texts: Sequence[str], hosts: set[str] | None) -> None:
    """Without a guard, a write can be judged only after it has left: that it went to one of those hosts, with all of each text, and once."""

    def is_taught(request: Request | None) -> bool:
        return any(request and is_request(request, shape) for shape in shapes)

    writes = [request for request in requests if is_taught(request) or (request.method != "GET" and is_taught(request.redirected_from))]
    for host in (urlsplit(write.url).netloc for write in writes):
        require(hosts is None or host in hosts, f"the write went to {host}")
    for text in texts:
        require(any(carries_text(write, text) for write in writes), f"the write does not carry all of {text!r}")
    copies = Counter(
        (write.url, write.post_data_buffer) for write in writes
        if texts and write.post_data_buffer and not write.redirected_from and all(carries_text(write, text) for text in texts)
    )
    require(max(copies.values(), default=0) <= len(shapes), "the page sent the write twice")


def carries_text(request: Request, text: str) -> bool:
    """Whether the request has each word of the text. Only ASCII counts, which is the same in every encoding."""
    body = (request.post_data_buffer or b"").decode("latin1")
    letters = re.sub("[^A-Za-z0-9]", "", unquote(f"{request.url} {body}", "latin1") + body).lower()
    return not body or all(word.lower() in letters for word in re.findall("[A-Za-z0-9]+", text))


def check_reply(reply: Response) -> None:
    """A site may say no by its status, or in the body of a 200."""
    about = f"{reply.request.method} {urlsplit(reply.url).path}"
    require(reply.status < 400, f"the status of {about} is {reply.status}")
    body = None
    with suppress(Error, ValueError):
        body = reply.json() if "json" in reply.headers.get("content-type", "") else None
    refused = isinstance(body, dict) and (body.get("success") is False or body.get("ok") is False or (body.get("errors") and not body.get("data")))
    require(not refused, f"the site's answer to {about} is a refusal")


def without_given(line: str) -> str:
    """What the caller gave denies nothing, as in: Do not disturb was saved."""
    line = line.lower()
    for own in given_texts:
        line = line.replace(own, "it") if " " in own else line
    return line


def unopposed(page: Page) -> None:
    """Where no fixed words confirm a write, the page at least must not object to it."""
    notices = current(page).locator("[role=alert], [role=status], [class*=error], [class*=danger]").filter(visible=True)
    news = [collapse(line) for text in notices.all_inner_texts() if len(text) <= 300 for line in text.split("\n")]
    # Good news that comes first stands: "Saved, and not yet paid".
    objection = r"(?:(?!\b(saved|created|added|updated|success)).)*?(\b(not|cannot|unable|failed|invalid|error|sorry|rejected|denied|expired|already|required|must)\b|n['’]t\b)"
    against = [line for line in news if line not in last_write["lines_before"] and re.match(objection, without_given(line))]
    require(not against, f"the page says against the write: {against}")
    expect(current(page).locator("[aria-invalid=true]").filter(visible=True), "the fields that are marked as wrong").to_have_count(0)


def confirmed(page: Page, text: str) -> None:
    """Waits for the site's word that a write has worked. It has to be new, and "could not be saved" does not say "saved"."""
    words = collapse(text).lower()
    fresh: list[str] = []

    def affirms(line: str) -> bool:
        lead = without_given(line.partition(words)[0]) if words else ""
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
