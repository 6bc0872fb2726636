from harnesses.execution.clock import TrialClock


class Time:
    now = 0.0

    def __call__(self):
        return self.now


def test_a_pause_is_not_charged():
    time = Time()
    clock = TrialClock(time)
    time.now += 1
    with clock.call() as watch:
        with watch.paused():
            time.now += 100
        time.now += 2
    time.now += 4
    assert clock.elapsed == 7


def test_a_failed_attempt_is_given_back():
    time = Time()
    clock = TrialClock(time)
    with clock.call() as watch:
        time.now += 50
        assert clock.elapsed == 50
        watch.adjust(-50)
        time.now += 3
    assert clock.elapsed == 3


def test_parallel_cached_calls_cost_the_longer_of_them():
    clock = TrialClock(Time())
    with clock.call() as first, clock.call() as second:
        first.adjust(5)
        second.adjust(8)
    assert clock.elapsed == 8


def test_one_call_that_waits_does_not_stop_the_clock_for_one_that_works():
    time = Time()
    clock = TrialClock(time)
    with clock.call() as waiting, waiting.paused():
        with clock.call():
            time.now += 6
        time.now += 100
    assert clock.elapsed == 6


def test_a_wait_for_the_loop_is_excused_once_and_work_is_charged():
    time = Time()
    clock = TrialClock(time)
    with clock.call() as watch:
        time.now += 10
        watch.excuse(2, 10, busy=1)
        watch.excuse(4, 10, busy=0)
    assert clock.elapsed == 3


def test_a_credit_that_comes_during_the_next_call_counts_only_for_the_time_between_calls():
    time = Time()
    clock = TrialClock(time)
    time.now += 2
    with clock.call() as watch:
        time.now += 5
        clock.credit(6)
        clock.credit(6)
        assert (clock.elapsed, watch.charged) == (5, 5)
    time.now += 1
    assert clock.elapsed == 6
