from threading import Barrier
from time import sleep

from stopout.core.caching import cached_property
from stopout.engine.shards import in_threads


class Lazy:
    def __init__(self, work):
        self.work = work

    @cached_property
    def value(self):
        return self.work()


def test_objects_do_not_wait_for_each_other():
    both_at_work = Barrier(2, timeout=10)
    assert sorted(in_threads(lambda each: each.value, [Lazy(both_at_work.wait), Lazy(both_at_work.wait)], 2)) == [0, 1]


def test_threads_that_share_an_object_get_one_value():
    shared = Lazy(lambda: sleep(0.05) or object())
    first, second = in_threads(lambda each: each.value, [shared, shared], 2)
    assert first is second
