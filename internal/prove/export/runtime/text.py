"""The twins in Python of the helpers in text.ts."""
import base64
import hmac
import re
import time
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any
from urllib.parse import parse_qsl, quote, urljoin, urlsplit

from .steps import require


def collapse(text: str) -> str:
    return " ".join(text.split())


def literally(text: str) -> str:
    """The text as a part of a regular expression. Playwright's selectors have their own use for quotes and for >."""
    return re.sub("[\"'`>]", lambda mark: f"\\x{ord(mark[0]):x}", re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", text))


def wholly(name: str) -> re.Pattern[str]:
    """Matches all of a name, in any letter case, with or without the star of a required field."""
    return re.compile(r"^\s*" + literally(collapse(name)).replace(" ", r"\s+") + r"\s*\*?\s*$", re.IGNORECASE)


def places_among(label: str, offered: list[str]) -> list[int]:
    """Where the whole label is among those offered. Letter case counts only where it tells two apart."""
    exact = [i for i, text in enumerate(offered) if collapse(text) == collapse(label)]
    return exact or [i for i, text in enumerate(offered) if collapse(text).lower() == collapse(label).lower()]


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
    if re.fullmatch(r"-?\d+,\d+", a) and a == re.sub(r"[. ](?=\d{3}\b)", "", b):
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
