from datetime import date, datetime
from itertools import pairwise

import pytest

from dealer_assist.game import MalformedError
from dealer_assist.pit.reports import Calendar, parse_day

HOUR_MS = 3_600_000


def ms(text):
    return int(datetime.fromisoformat(text).timestamp() * 1000)


@pytest.mark.parametrize(
    ("zone", "day_starts", "day", "hours"),
    [
        ("Europe/Rome", 6, "2026-03-28", 23),
        ("Europe/Rome", 6, "2026-10-24", 25),
        ("Europe/Rome", 2, "2026-03-28", 24),  # 02:00 is skipped, so it ends as the clocks change
        ("Europe/Rome", 2, "2026-03-29", 23),
        ("Europe/Rome", 2, "2026-10-25", 25),  # 02:00 comes twice, and it starts at the first
        ("America/Havana", 0, "2026-03-08", 23),  # there is no midnight
        ("Australia/Lord_Howe", 6, "2026-10-03", 23.5),
        ("Asia/Kathmandu", 4, "2026-06-01", 24),
    ],
)
def test_a_day_goes_by_the_wall_clock_and_its_shifts_fill_it(zone, day_starts, day, hours):
    calendar, day = Calendar("EUR", zone, day_starts, [2, 3, 14]), parse_day(day)
    start, end = calendar.start_ms(day), calendar.end_ms(day)
    assert end - start == hours * HOUR_MS
    assert {calendar.day_of(it) for it in range(start, end, HOUR_MS // 4)} == {day}
    assert calendar.day_of(start - 1) < day < calendar.day_of(end)

    spans = list(calendar.spans(day))
    assert (spans[0][1], spans[-1][2]) == (start, end)
    assert all(one[1] <= one[2] == other[1] for one, other in pairwise(spans))


def test_the_small_hours_belong_to_the_night_before():
    calendar = Calendar("USD", "America/Chicago", 6, [6])
    assert calendar.day_of(ms("2026-07-02T05:59:59-05:00")) == date(2026, 7, 1)
    assert calendar.day_of(ms("2026-07-02T06:00:00-05:00")) == date(2026, 7, 2)


def test_a_shift_over_the_cut_over_has_a_part_at_each_end_of_the_day():
    spans = Calendar("USD", "UTC", 6, [20, 4, 12]).spans(date(2026, 7, 1))
    assert [(str(shift), (end - start) // HOUR_MS) for shift, start, end in spans] == [
        ("04:00-12:00", 6),
        ("12:00-20:00", 8),
        ("20:00-04:00", 8),
        ("04:00-12:00", 2),
    ]


@pytest.mark.parametrize("text", ["", "03/04/2026", "2026-02-30", "0001-01-01", "9999-12-31"])
def test_what_isnt_a_day_is_refused_with_an_example(text):
    with pytest.raises(MalformedError, match="2026-03-28"):
        parse_day(text)
