"""The spellings of a date and of a time stamp. Each function gives None for a text that it does not read."""

import re
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {"sept": 9} | {
    name[:length]: number for number, name in enumerate(_NAMES.split(), 1) for length in (3, None)
}
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4})"
_CLOCK = (
    r"(?:(?:T|,? +| at )(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)\s?(?P<half>[ap]m)?"
    r" ?(?P<utc>Z|UTC|GMT)?(?P<offset>[+-]\d\d(?::?\d\d)?)?(?:(?<=[\dZ])(?P<region>\[[\w/+-]+]))?)?"
)
_SPELLINGS = [
    re.compile(_WEEKDAY + each + _CLOCK, re.I | re.A)
    for each in (
        rf"{_YEAR}(?P<mark>[-/.])(?P<month>\d\d?|[a-z]{{3}})(?P=mark)(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}",
        rf"{_DAY}[-/ ]?{_MONTH},?[-/ ]?{_YEAR}",
        rf"{_MONTH}[- ]{_DAY},?[- ]{_YEAR}",
    )
]
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?)?", re.A)
_SHORT_YEAR = re.compile(r"(\d\d?/\d\d?/|\d\d\.\d\d\.|\d\d?[- ][a-z]{3}[- ])(\d\d)(?= |$)", re.I)


def day_first(text: str) -> date | None:
    """Any spelling, where 03/04/2020 is in April."""
    return _time(text, "first", "second")


def month_first(text: str) -> date | None:
    """Any spelling, where 03/04/2020 is in March."""
    return _time(text, "second", "first")


def lacks_century(text: str) -> bool:
    """Whether a text would be a date if its year had four digits."""
    whole = _SHORT_YEAR.sub(r"\g<1>20\2", text, count=1)
    return whole != text and bool(day_first(whole) or month_first(whole))


def _time(text: str, day: str, month: str) -> date | None:
    try:
        iso = text if _ISO.fullmatch(text) else _in_iso(text.replace("\u202f", " "), day, month)
        if len(iso) <= len("2020-03-04"):
            return date.fromisoformat(iso)
        moment = datetime.fromisoformat(iso)
        return moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError, LookupError, OSError):
        return None


def _in_iso(text: str, day: str, month: str) -> str:
    if not (found := next(filter(None, (each.fullmatch(text) for each in _SPELLINGS)), None)):
        return ""
    parts = found.groupdict()
    day, month = parts.get(day) or parts["day"], parts.get(month) or parts["month"]
    iso = f"{parts['year']}-{_MONTHS.get(month.lower(), month):0>2}-{day:0>2}"
    if not parts["hour"]:
        return iso if len(iso) == len("2020-03-04") else ""
    hour, zone = int(parts["hour"]), parts["offset"] or ("Z" if parts["utc"] else "")
    if parts["half"] and hour > 12:
        return ""
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    iso += f"T{hour:02}{parts['rest']}{zone}"
    if parts["region"] and not zone:
        return datetime.fromisoformat(iso).replace(tzinfo=ZoneInfo(parts["region"][1:-1])).isoformat()
    return iso
