from itertools import pairwise

import pytest

from wsdlhunter.frontier.health import LONGEST_PAUSE, Health, State, Verdict
from wsdlhunter.items import Task


def task(number):
    return Task(number, number, f"http://h/{number}", "h", "page", 0, 0, 0, None, None, {}, 0)


HOME, LAST = task(100), task(101)


@pytest.fixture
def health():
    health = Health(patience=300)
    health.knows_good(HOME)
    health.knows_good(LAST)
    return health


def fail(health, number, at=1.0, last=False, reason="http-503", sent_at=None):
    return health.failed(task(number), reason, at if sent_at is None else sent_at, at, last)


def go_down(health):
    fail(health, 1, last=True)
    health.control_failed("http-503", health.next_try, health.next_try)


def test_server_that_never_answered_gets_no_patience():
    health = Health(patience=300)

    assert {fail(health, n, last=True) for n in range(9)} == {Verdict.COUNTS}


def test_third_failure_in_a_row_or_a_last_attempt_raises_doubt(health):
    assert [fail(health, n) for n in (1, 2, 3)] == [Verdict.COUNTS, Verdict.COUNTS, Verdict.OPEN]
    assert health.control(2) is LAST
    health.answered(2, 2)
    assert fail(health, 4, at=3, last=True) is Verdict.OPEN


def test_url_that_failed_while_others_were_answered_needs_no_control(health):
    fail(health, 1)
    health.answered(sent_at=2, now=2)

    assert fail(health, 1, at=3, last=True) is Verdict.COUNTS


def test_answer_to_an_earlier_request_clears_nothing(health):
    fail(health, 1)
    health.answered(sent_at=0.5, now=2)
    assert fail(health, 1, at=3, last=True) is Verdict.OPEN
    health.answered(sent_at=2.5, now=4)
    assert health.state is State.IN_DOUBT


def test_tries_grow_apart_and_end_with_the_first_good_url_when_patience_does(health):
    go_down(health)
    times, controls = [], []
    while health.state is State.DOWN:
        times.append(now := health.next_try)
        controls.append(health.control(now))
        if controls[-1]:
            health.control_failed("timeout", now, now)
        else:
            assert fail(health, 1, at=now, last=True) is Verdict.FORGIVEN

    pauses = [later - earlier for earlier, later in pairwise(times)]
    assert pauses[:7] == [1, 2, 4, 8, 16, LONGEST_PAUSE, LONGEST_PAUSE]
    assert (times[-1], controls[:4], controls[-1]) == (301, [LAST, None, LAST, None], HOME)
    assert (health.state, health.given_up("h").reason) == (State.GIVEN_UP, "timeout")

    health.answered(health.next_try, health.next_try)
    assert health.state is State.UP


def test_timeout_of_a_request_from_before_the_recovery_is_forgiven(health):
    go_down(health)
    health.answered(10, 10)

    assert fail(health, 2, at=61, sent_at=1, last=True) is Verdict.FORGIVEN
    assert fail(health, 3, at=61) is Verdict.COUNTS


def test_429_is_forgiven_only_if_others_get_it_too_and_not_for_ever(health):
    assert fail(health, 1, reason="http-429") is Verdict.COUNTS
    verdicts = [fail(health, 2, reason="http-429") for _ in range(7)]

    assert verdicts == [Verdict.FORGIVEN] * 6 + [Verdict.COUNTS]
