"""The twins in Python of the helpers in widgets.ts."""
import re
from collections import namedtuple
from contextlib import suppress
from typing import Any

from playwright.sync_api import Error, FrameLocator, Locator, Page

from .fields import choose, choose_boxes, enter, field_in, filled
from .lists import new_mark, scroll_on
from .steps import GRACE, TIMEOUT, drawn, require, settle, soon
from .text import is_date, places_among

# An export has the functions that run in the browser under these names.
CHOICE_KIND = CLOSE_CALENDAR = MARK_DATE_PARTS = MARK_EDITOR = MARK_IN_CALENDAR = MARK_WIDGET = NOTE_SHOWN = OFFER_OF = TEXTS_IN = USE_CLIPBOARD = ""


Widget = namedtuple("Widget", "scope mark")


def part_of(widget: Widget, part: str) -> Locator:
    """A part of the widget that the page has been asked to mark."""
    return widget.scope.locator(f"[{widget.mark}-{part}]")


def offer_in(widget: Widget) -> dict[str, Any]:
    return widget.scope.locator("body *").evaluate_all(OFFER_OF, widget.mark)


def widget_at(scope: Page | FrameLocator, element: Locator) -> Widget:
    """Takes up an autocomplete, a tag picker or a scripted select. What was typed in it before was only a search."""
    widget = Widget(scope, new_mark())
    element.evaluate(MARK_WIDGET, widget.mark)
    root = part_of(widget, "root")
    filled[:] = [entry for entry in filled if not entry[0].and_(root.or_(root.locator("*"))).count()]
    return widget


def open_list(widget: Widget) -> None:
    """Clicks the widget unless its list is open. A list that an earlier step has opened may close at the first click."""
    face = part_of(widget, "face")
    for _ in range(2):
        if offer_in(widget)["options"]:
            return
        widget.scope.locator("body *").evaluate_all(NOTE_SHOWN, widget.mark)
        face.click()
        settle(face.page)
        if soon(face.page, lambda: (now := offer_in(widget))["options"] or now["query"] is not None, GRACE):
            return


def close_list(widget: Widget) -> None:
    """Presses Escape only on a list that stays open, since the key may also close a dialog around it."""
    page = part_of(widget, "root").page
    with suppress(Error):  # the choice may have moved the page on
        if not soon(page, lambda: (now := offer_in(widget))["stays"] or not now["options"], GRACE / 2):
            page.keyboard.press("Escape")


def click_option(widget: Widget, label: str) -> dict[str, Any]:
    """Brings up the one option with that whole label, and clicks it. Returns the offer that it was among."""
    search = part_of(widget, "search")

    def is_listed() -> bool:
        return bool(places_among(label, offer_in(widget)["options"]))

    open_list(widget)
    # A site may search by the name alone, and show more than that in the label.
    for words in dict.fromkeys([label, re.split("[ ,:]", label)[0]]) if search.count() else []:
        search.fill(words)
        search.page.keyboard.press("Shift")
        if soon(search.page, is_listed, TIMEOUT / 4):
            break
    settle(search.page)
    while not is_listed() and scroll_on(part_of(widget, "option")):
        pass
    offer = offer_in(widget)
    places = places_among(label, offer["options"])
    require(len(places) == 1, f"there are {len(places)} options that are {label!r}")
    part_of(widget, f'option="{places[0]}"').click()
    return offer


def choose_option(scope: Page | FrameLocator, element: Locator, label: str) -> bool:
    """Picks from a list that a script opens, and reports whether that is a change. Typed text alone is no choice."""
    widget = widget_at(scope, element)

    def is_among(labels: list[str]) -> bool:
        return bool(places_among(label, labels))

    was = offer_in(widget)
    changes = not is_among(was["labels"]) and bool(was["backed"] or was["query"] or was["options"] or not is_among(was["texts"]))
    if changes:
        was = click_option(widget, label)

    def held() -> bool:
        try:
            now = offer_in(widget)
        except Error:  # the choice may have moved the page on
            return True
        # It may show more or less than the label, and never another option's.
        shown = is_among(now["texts"]) or any(text not in was["texts"] + was["options"] and (label in text or text in label) for text in now["texts"])
        taken = now["labels"] != was["labels"] if now["backed"] else not now["query"] or not is_among(now["options"]) or is_among(now["selected"])
        return now["gone"] or is_among(now["labels"]) or (shown and taken)

    require(soon(element.page, held, TIMEOUT / 4), f"{element} does not take {label!r}")
    close_list(widget)
    filled.append((part_of(widget, "face"), lambda: not held(), lambda: choose_option(scope, element, label)))
    return changes


def choose_options(scope: Page | FrameLocator, element: Locator, labels: list[str]) -> bool:
    """Leaves exactly those options in a list that a script draws, and reports whether that is a change."""
    widget, turns = widget_at(scope, element), 0

    def is_blind(now: dict[str, Any]) -> bool:  # only its open list may say what it holds
        return not now["backed"] and now["query"] is None and not now["options"]

    def amiss(now: dict[str, Any]) -> list[str]:
        extra = [label for label in now["labels"] if not places_among(label, labels)]
        return extra + [label for label in labels if not places_among(label, now["labels"])]

    while True:
        if is_blind(offer_in(widget)):
            open_list(widget)
        was = offer_in(widget)
        if not amiss(was):
            break
        label, turns = amiss(was)[0], turns + 1
        remover = part_of(widget, f'remove="{was["labels"].index(label) if label in was["labels"] else -1}"')
        if was["query"] is not None and remover.count():
            remover.click()
        else:
            click_option(widget, label)
        follows = soon(element.page, lambda: (now := offer_in(widget))["labels"] != was["labels"] or is_blind(now), TIMEOUT / 4)
        require(follows and turns <= 2 * len(labels) + 64, f"{element} does not hold exactly {labels}")
        settle(element.page)
    close_list(widget)
    filled.append((part_of(widget, "face"), lambda: not is_blind(now := offer_in(widget)) and bool(amiss(now)), lambda: choose_options(scope, element, labels)))
    return turns > 0


def choose_in(scope: Page | FrameLocator, element: Locator, wanted: str | list[str]) -> bool:
    """Chooses one label, or exactly those of a list, in whatever kind of control the element is, labels or wraps."""
    kind, labels = element.evaluate(CHOICE_KIND), [wanted] if isinstance(wanted, str) else wanted
    if kind == "boxes":
        return choose_boxes(element, labels)
    if kind != "script":
        return choose(element if kind == "select" else element.locator("select"), labels)
    return choose_option(scope, element, wanted) if isinstance(wanted, str) else choose_options(scope, element, wanted)


def enter_date(field: Locator, text: str) -> bool:
    """Types a date, and closes the calendar that this may have opened over the next control."""
    changes = enter(field, text)
    drawn(field.page)
    field.evaluate(CLOSE_CALENDAR)
    return changes


def pick_date(scope: Page | FrameLocator, element: Locator, iso: str) -> bool:
    """Opens the calendar of a field that takes no text, pages to the month of an ISO date, and clicks its day."""
    require(is_date(iso), f"{iso!r} is no date")
    page, widget, everything = element.page, Widget(scope, new_mark()), scope.locator("body *")
    year, month, day = map(int, iso.split("-"))
    wanted = {"mark": widget.mark, "month": year * 12 + month - 1, "day": day}
    field, onward = part_of(widget, "field"), part_of(widget, "next")
    months: list[int] = []

    def turned(earlier: list[int]) -> bool:
        months[:] = everything.evaluate_all(MARK_IN_CALENDAR, wanted)
        return bool(months) and months[:1] != earlier[:1]

    # The field's name may change with its date.
    field_in(element).evaluate("(el, mark) => (el.control ?? el).setAttribute(`${mark}-field`, '')", widget.mark)
    everything.evaluate_all(NOTE_SHOWN, widget.mark)
    field.click()
    if not soon(page, lambda: turned([]), GRACE):
        field.locator('xpath=following-sibling::*[1][not(descendant-or-self::*[self::input or self::a or self::button[not(@type="button")]])]').click()
        require(soon(page, lambda: turned([]), TIMEOUT / 4), f"there is no calendar at {element}")
    for pages in range(602):
        earlier = months.copy()
        require(onward.count() == 1 and pages <= 600, f"the calendar does not offer {iso}")
        onward.click()
        if wanted["month"] in earlier:
            break
        require(soon(page, lambda: turned(earlier), TIMEOUT / 4), "the calendar does not turn its page")

    def is_day(text: str) -> bool:  # which number is the month has been settled by the calendar
        numbers = set(map(int, re.findall("[0-9]+", text)))
        return day in numbers and bool({year, year % 100} & numbers) and (month in numbers or bool(re.search(r"[^\W\d_]{3}", text)))

    def held() -> bool:
        return all(map(is_day, field.evaluate_all(TEXTS_IN)))

    require(soon(page, held, TIMEOUT / 4), f"{element} does not hold {iso}")
    filled.append((field, lambda: not held(), lambda: pick_date(scope, element, iso)))
    return True


def enter_date_parts(scope: Page | FrameLocator, element: Locator, iso: str) -> bool:
    """Types an ISO date in three parts. The day comes last, since a page may cut it to the month's length."""
    widget = Widget(scope, new_mark())
    require(is_date(iso) and element.evaluate(MARK_DATE_PARTS, widget.mark) == 3, f"there is no day, month and year at {element}, for {iso}")
    parts = [(part_of(widget, unit), digits) for unit, digits in zip(("year", "month", "day"), iso.split("-"))]
    for part, digits in parts:
        if part.evaluate("(el) => el.matches('input')"):
            part.select_text()
        else:
            part.focus()
        part.page.keyboard.type(digits)

    def held() -> bool:
        return all(part.evaluate("(el) => Number(el.value ?? el.ariaValueNow ?? el.textContent)") == int(digits) for part, digits in parts)

    require(soon(element.page, held, GRACE), f"{element} does not hold {iso}")
    filled.append((part_of(widget, "day"), lambda: not held(), lambda: enter_date_parts(scope, element, iso)))
    return True


def enter_code(scope: Page | FrameLocator, element: Locator, text: str) -> bool:
    """Pastes over all of a code editor, which would indent typed text, and copies it back, as it draws only the lines in view."""
    widget = Widget(scope, new_mark())
    require(soon(element.page, lambda: element.evaluate(MARK_EDITOR, widget.mark)), f"there is no code editor at {element}")
    keys = part_of(widget, "keys")

    def select_all() -> None:
        keys.press("ControlOrMeta+a")
        drawn(keys.page)

    select_all()
    if text:
        keys.evaluate(USE_CLIPBOARD, text)
    else:
        keys.press("Backspace")
    drawn(keys.page)
    select_all()
    held = keys.evaluate(f"(el) => ({USE_CLIPBOARD})(el, null)")
    require(re.sub(r"\r\n?", "\n", held if text else held.strip()) == re.sub(r"\r\n?", "\n", text), f"{element} does not keep all of the text")
    keys.press("ArrowRight")  # or the next key would replace it all
    return True
