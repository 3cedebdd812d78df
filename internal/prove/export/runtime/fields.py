"""The twins in Python of the helpers in fields.ts."""
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from playwright.sync_api import Error, Locator, Page

from .steps import GRACE, TIMEOUT, drawn, require, settle, soon, xpath_text
from .text import places_among, same_text

# An export has the functions that run in the browser under these names.
BOXES_OF = FIELD_KIND = OPTIONS_OF = TEXTS_IN = TICKS_OF = ""


def field_in(target: Locator) -> Locator:
    """The field that the target is or wraps. The label of a hidden text field stands for what a script draws after that."""
    is_drawn = target.evaluate("(el) => el.control?.matches('textarea, [type=text]') && !el.control.checkVisibility()")
    element = target.locator("xpath=id(@for)/following-sibling::*[1]") if is_drawn else target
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
        return enter_boxes(field, text)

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


def enter_boxes(first: Locator, text: str) -> bool:
    """Types in a row of one-character boxes. The last character may send the form, or empty the boxes."""
    boxes = first.locator("xpath=self::* | following::input[@maxlength=1]").filter(visible=True)
    count = boxes.evaluate_all("(all) => all.filter((el) => Math.abs(el.getBoundingClientRect().y - all[0].getBoundingClientRect().y) < 8).length")
    characters = "".join(filter(str.isalnum, text)) if len(text) > count else text  # the page draws the dash of 123-456 itself

    def held() -> str:
        with suppress(Error):
            return "".join(boxes.evaluate_all(TEXTS_IN)[:count]).lower()
        return ""

    require(len(characters) <= count, f"there are too few boxes from {first}")
    for i in reversed(range(count if held() else 0)):
        boxes.nth(i).clear()
    for i, character in enumerate(characters):
        require(held() == characters[:i].lower(), f"the boxes from {first} do not keep what is typed")
        boxes.nth(i).press_sequentially(character)
    require(held() in ("", characters.lower()), f"the last box from {first} does not keep what is typed")
    return True


def tick(box: Locator, wanted: bool) -> bool:
    """Sets a checkbox, a radio button or a switch, and reports whether that is a change."""
    box.wait_for(state="attached")
    was = box.evaluate_all(TICKS_OF)

    def lost() -> bool:
        return any(state != str(wanted).lower() for state in box.evaluate_all(TICKS_OF))

    changes = lost()
    for _ in range(2 if was == ["mixed"] else 1):
        if not lost():
            break
        try:
            box.click(trial=True, timeout=GRACE)
        except Error:  # a box that is drawn by its label cannot be clicked itself
            box.dispatch_event("click")
        else:
            box.click()
        drawn(box.page)
    require(soon(box.page, lambda: not lost(), GRACE), f"{box} does not become {wanted}")
    filled.append((box, lost, lambda: tick(box, wanted)))
    return changes


def places_of(control: Locator, labels: list[str], options: Callable[[], list[dict[str, Any]]]) -> list[int]:
    """Waits until each label is that of exactly one option, and returns their places."""

    def places(label: str) -> list[int]:
        return places_among(label, ["\0" if option["label"] is None else option["label"] for option in options()])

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
