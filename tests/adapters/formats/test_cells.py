"""A column of text gets the one type that all its cells fit, or stays text and says why."""

import logging
from datetime import UTC, date, datetime

import pytest

from reasoner.adapters.formats.cells import dates, typed

MARCH, CHRISTMAS = date(2020, 3, 4), date(2020, 12, 25)


@pytest.fixture(autouse=True)
def notices(caplog):
    caplog.set_level(logging.INFO)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "", " -2 ", "+3", "0", str(2**63 - 1)], [1, None, -2, 3, 0, 2**63 - 1]),
        (["1", ".5", "1e-05", "1E5", "\u22122"], [1.0, 0.5, 1e-5, 1e5, -2.0]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1,234", "1,234,567", "1'000"], [1234, 1234567, 1000]),
        (["1,234.5", "1 000.25"], [1234.5, 1000.25]),
        (["TRUE", "false", "True"], [True, False, True]),
        (["25/12/2020", "04/03/2020"], [CHRISTMAS, MARCH]),
        (["12/25/2020", "3/4/2020"], [CHRISTMAS, MARCH]),
        (["25.12.2020", "4.3.2020", "2020-03-04"], [CHRISTMAS, MARCH, MARCH]),
        (["03/03/2020"], [date(2020, 3, 3)]),
        (["2020-03-04", "12/25/2020 12:05 AM"], [datetime(2020, 3, 4), datetime(2020, 12, 25, 0, 5)]),
        (["[1, 2]", "[]", "[0.5, null]"], [[1.0, 2.0], None, [0.5]]),
        (['["a", "7"]', "['b']"], [["a", "7"], ["b"]]),
        (['["2020-03-04"]'], [[MARCH]]),
        (["", " "], [None, None]),
    ],
)
def test_a_column_has_the_type_that_all_its_cells_fit(cells, values, caplog):
    assert repr(typed(cells, "c", "f.csv")) == repr(values)
    assert not caplog.text


@pytest.mark.parametrize(
    ("value", "spellings"),
    [
        (MARCH, "2020/03/04|2020.3.4|4 March 2020|March 4, 2020|04-Mar-2020|Wed, Mar. 4th 2020|04MAR2020"),
        (datetime(2020, 3, 4, 15, 6), "2020-03-04T15:06|2020-03-04 15:06:00.000|March 4, 2020 at 3:06 pm"),
        (
            datetime(2020, 3, 4, 15, 6, tzinfo=UTC),
            "2020-03-04T15:06:00Z|2020-03-04 16:06:00+01|2020-03-04 10:06 -0500|2020-03-04 15:06:00 UTC"
            "|Wed, 04 Mar 2020 15:06:00 GMT|2020-03-04T16:06+01:00[Europe/Berlin]"
            "|2020-03-04T16:06[Europe/Berlin]",
        ),
    ],
)
def test_dates_are_read_in_their_usual_spellings(value, spellings):
    for text in spellings.split("|"):
        assert repr(typed([text], "c", "")) == repr(dates([text], "c", "")) == repr([value]), text


@pytest.mark.parametrize(
    "cells",
    [
        *(["007", "12", "13"], [str(2**63), "1"], ["1_000"], ["\u0663"], ["1e999"], ["NA", "DE"], ["NA"]),
        *(["1.2.10"], ["555 123 456"], ["192.168.100.200"], ["2020-02-30"], ["4 Marks 2020"], ["[a]"]),
        *(["[[1]]"], ["[1], [2]"], ["2020-03-04T15:06[Europe/Atlantis]"], ["yes", "no"], ["9" * 5000]),
    ],
)
def test_what_only_resembles_a_value_is_text(cells, caplog):
    assert typed(cells, "c", "f.csv", commas=True) == cells
    assert not caplog.text


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["03/04/2020", "05/06/2020"], "Write its dates as 2020-04-03 or 2020-03-04"),
        (["25/12/2020", "26/12/2020", "12/25/2020"], "'12/25/2020' is not a date"),
        (["25/12/20", "04-Mar-20"], "century"),
        (["1,234", "12"], "'1,234' could be 1234 or 1.234"),
        (["1", "2", "three"], "'three' is not a number"),
        (["$1,200.50", "5 €"], "'$1,200.50' has a unit"),
        (["1e5", "12E3", "7"], "'1e5' looks like a code"),
        (["+4915112345678", "5551234"], "'+4915112345678' looks like a code"),
        (["+44", "+1"], "'+44' looks like a code"),
        (["0.5", str(2**53 + 1)], "'9007199254740993' looks like a code"),
    ],
)
def test_a_doubtful_column_stays_text_and_one_notice_says_why(cells, reason, caplog):
    assert typed(cells, "c", "f.csv") == cells
    (notice,) = caplog.messages
    assert notice.startswith("f.csv: the column 'c'")
    assert reason in notice


def test_markers_among_numbers_and_dates_are_missing_values(caplog):
    assert typed(["1", "NA", "\\N", "#DIV/0!", "inf"], "c", "") == [1, None, None, None, None]
    assert typed(["NULL", "2020-03-04"], "c", "") == [None, MARCH]
    assert "takes 'NULL' for a missing value" in caplog.text


def test_decimal_commas_are_read_where_a_cell_shows_them(caplog):
    assert typed(["1,5", "1.234", "1.234,25"], "c", "", commas=True) == [1.5, 1234.0, 1234.25]
    assert typed(["1.5", "1.234"], "c", "", commas=True) == [1.5, 1.234]
    assert not caplog.text
    assert typed(["1.234"], "c", "", commas=True) == ["1.234"]
    assert typed(["1,5"], "c", "") == [1.5]
    assert "decimal commas" in caplog.text


def test_strings_that_are_not_all_dates_come_back_as_they_were():
    for texts in (["12", ""], ["2020-03-04", "NA"], ["03/04/2020"], []):
        assert dates(texts, "c", "") == texts
