"""The twins in Python of the helpers in lists.ts."""
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from playwright.sync_api import Error, Locator

from .steps import GRACE, TIMEOUT, kept, lines_of, require, settle, soon

# An export has the functions that run in the browser under these names.
COLUMN_SPANS = GLANCE_AT = IS_LIVE = IS_VIRTUAL = MARK_IN_COLUMN = MARK_IN_ROW = SCROLL_ROWS = VALUES_OF = ""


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
