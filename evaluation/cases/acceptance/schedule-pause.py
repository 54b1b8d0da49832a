from datetime import datetime

import pytest
import schedule
from freezegun import freeze_time


@pytest.fixture(autouse=True)
def clock():
    schedule.clear()
    with freeze_time("2024-03-04 12:00") as frozen:
        yield frozen


def test_a_paused_job_is_listed_but_not_run(clock):
    ran = []
    job = schedule.every().minute.do(ran.append, "paused")
    schedule.every().minute.do(ran.append, "active")
    assert not job.paused
    job.pause()
    clock.tick(120)
    schedule.run_pending()
    schedule.run_all()
    assert job.paused
    assert job in schedule.get_jobs()
    assert ran == ["active", "active"]


def test_a_paused_job_is_not_the_next_run():
    schedule.every().minute.do(print).tag("soon").pause()
    later = schedule.every().hour.do(print)
    assert schedule.next_run() == datetime(2024, 3, 4, 13)
    assert schedule.idle_seconds() == 3600
    assert schedule.next_run("soon") is None
    later.pause()
    assert (schedule.next_run(), schedule.idle_seconds()) == (None, None)


def test_resuming_does_not_catch_up(clock):
    ran = []
    job = schedule.every(10).minutes.do(ran.append, 1)
    job.pause()
    clock.move_to("2024-03-04 15:03")
    job.resume()
    schedule.run_pending()
    assert (job.paused, ran, job.next_run) == (False, [], datetime(2024, 3, 4, 15, 13))
    clock.tick(300)
    job.resume()
    schedule.resume()
    assert job.next_run == datetime(2024, 3, 4, 15, 13)
    clock.tick(300)
    schedule.run_pending()
    assert ran == [1]


@pytest.mark.parametrize("owner", [schedule, schedule.Scheduler()])
def test_by_tag_and_all(owner):
    jobs = [owner.every().hour.do(print).tag(tag) for tag in ("a", "b")]
    owner.pause("a")
    assert [job.paused for job in jobs] == [True, False]
    owner.pause()
    owner.resume(tag="a")
    assert [job.paused for job in jobs] == [False, True]
    owner.resume()
    assert [job.paused for job in jobs] == [False, False]
