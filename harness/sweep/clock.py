"""Finds the present time in what a program sends."""

import re
import time
from datetime import UTC, datetime, timedelta

MINUTE, HOUR, DAY = 60, 3600, 86_400
_DATE = re.compile(
    r"(?<!\d)(?P<date>20\d\d[-/._]?\d\d[-/._]?\d\d)(?:[T _:-]?(?P<hour>\d\d)"
    r"(?:[:._-]?(?P<minute>\d\d)(?:[:._-]?(?P<second>\d\d(?:\.?\d+)?))?)?)?"
)
_TIME_OF_DAY = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
)
_NUMBER = re.compile(r"(?<![\d.])\d{5,19}(?:\.\d+)?")
_RANDOM_UUID = re.compile(
    r"[0-9a-f]{8}-?[0-9a-f]{4}-?4[0-9a-f]{3}-?[89ab][0-9a-f]{3}-?[0-9a-f]{12}"
)
_HASH = re.compile(r"[0-9a-f]{8,}|[\w+/]{20,}")
_DIGEST = re.compile(
    r"(?<![0-9a-f])([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64})(?![0-9a-f])|-[35][0-9a-f]{3}-[89ab]"
)


def without_times(text: str) -> str:
    for pattern in (_DATE, _TIME_OF_DAY, _NUMBER):
        text = pattern.sub(lambda match: "{time}" if _period(match, False) else match[0], text)
    return text


def period_of(key: str) -> int:
    """For how many seconds a key would stay the same, if it were made from the clock. It is 0 for
    a key that shows no time and is no hash."""
    key = _RANDOM_UUID.sub("", key)
    for pattern in (_DATE, _TIME_OF_DAY, _NUMBER):
        if periods := [p for match in pattern.finditer(key) if (p := _period(match, True))]:
            return min(periods)
    return int(_HASH.search(key) is not None)


def is_digest(key: str) -> bool:
    """Whether it is an MD5, a SHA or a name-based UUID, which hides any time that went into it."""
    return _DIGEST.search(_RANDOM_UUID.sub("", key)) is not None


def seconds_left(period: int, since: float) -> float:
    """Until the second or minute that held `since` is over, and with it any that was rounded up."""
    if not 0 < period <= MINUTE:
        return 0
    return max((since // period + 1) * period, since + 0.5) + 0.01 - time.time()


def _period(match: re.Match[str], in_key: bool) -> int:
    """0 if the match is not about now."""
    now = time.time()
    if match.re is _NUMBER:
        digits = match[0].partition(".")[0]
        if len(digits) in (10, 13, 16, 19) and abs((seconds := int(digits[:10])) - now) < DAY:
            floored = [p for p in (DAY, HOUR, MINUTE) if float(match[0]) % p == 0 == seconds % p]
            return next(iter(floored), 1)
        units = (MINUTE, HOUR, DAY) if in_key else (MINUTE,)
        return next((unit for unit in units if abs(int(digits) - now / unit) < 2), 0)
    moments = [datetime.fromtimestamp(now, zone) for zone in (UTC, None)]
    if match.re is _DATE:
        days = {f"{moments[0] + timedelta(days):%Y%m%d}" for days in (-1, 0, 1)}
        if re.sub(r"\D", "", match["date"]) not in days:
            return 0
    elif all((int(match["minute"]) - moment.minute + 2) % 60 > 4 for moment in moments):
        return 0
    if match["second"] and float(match["second"]):
        return 1
    return MINUTE if match["minute"] else HOUR if match["hour"] else DAY
