import os
import time

import pytest
import schedule
from freezegun import freeze_time

os.environ["TZ"] = "UTC0"
time.tzset()


# 4 March 2024 is a Monday. New York's clocks go forward on Sunday the 10th.
@pytest.mark.parametrize(
    ("days", "at", "now", "runs"),
    [
        ("weekday", ["09:00"], "07 08:00", ["07 09:00", "08 09:00", "11 09:00"]),
        ("weekday", ["09:00"], "09 08:00", ["11 09:00", "12 09:00"]),
        ("weekday", [], "08 15:30", ["11 15:30", "12 15:30"]),
        ("weekend", ["09:00"], "04 10:00", ["09 09:00", "10 09:00", "16 09:00"]),
        ("weekday", ["07:00", "Asia/Tokyo"], "07 12:00", ["07 22:00", "10 22:00"]),
        ("weekend", ["07:00", "Asia/Tokyo"], "07 12:00", ["08 22:00", "09 22:00", "15 22:00"]),
        ("weekday", ["09:00", "America/New_York"], "08 12:00", ["08 14:00", "11 13:00"]),
        ("weekday", ["23:30", "America/New_York"], "08 12:00", ["09 04:30", "12 03:30"]),
        ("weekend", ["23:30", "America/New_York"], "08 12:00", ["10 04:30", "11 03:30"]),
    ],
)
def test_when_it_runs(days, at, now, runs):
    scheduler, ran = schedule.Scheduler(), []
    with freeze_time(f"2024-03-{now}") as clock:
        job = getattr(scheduler.every(), days)
        (job.at(*at) if at else job).do(lambda: ran.append(clock().strftime("%d %H:%M")))
        for _ in runs:
            clock.move_to(scheduler.next_run)
            scheduler.run_pending()
    assert ran == runs


@pytest.mark.parametrize("days", ["weekday", "weekend"])
def test_another_interval_is_refused(days):
    with pytest.raises(schedule.IntervalError):
        getattr(schedule.Scheduler().every(2), days)
