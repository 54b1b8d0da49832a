import asyncio
import inspect
import threading

import pytest
from cachetools import LRUCache, cached, cachedmethod

with_and_without_lock = pytest.mark.parametrize("lock", [None, threading.Lock()])


def in_turn(function, *arguments):
    async def call_each():
        return [await function(argument) for argument in arguments]

    return asyncio.run(call_each())


@with_and_without_lock
@pytest.mark.parametrize("info", [False, True])
def test_a_function(lock, info):
    cache, calls = LRUCache(5), []

    @cached(cache, key=abs, lock=lock, info=info)
    async def square(number):
        assert not (lock and lock.locked())
        await asyncio.sleep(0)
        calls.append(number)
        return number * number

    assert inspect.iscoroutinefunction(square)
    assert in_turn(square, 2, -2, 3) == [4, 4, 9]
    assert (calls, dict(cache)) == ([2, 3], {2: 4, 3: 9})
    assert (square.cache, square.cache_key, square.cache_lock) == (cache, abs, lock)
    assert square.__name__ == square.__wrapped__.__name__ == "square"
    if info:
        assert square.cache_info() == (1, 2, 5, 2)
    square.cache_clear()
    assert not cache
    if info:
        assert square.cache_info() == (0, 0, 5, 0)


@with_and_without_lock
def test_a_method(lock):
    class Squarer:
        def __init__(self, cache):
            self.cache, self.calls = cache, 0

        @cachedmethod(lambda self: self.cache, lock=lock and (lambda self: lock))
        async def square(self, number):
            assert not (lock and lock.locked())
            self.calls += 1
            return number * number

    one, uncached = Squarer({}), Squarer(None)
    assert inspect.iscoroutinefunction(Squarer.square)
    assert in_turn(one.square, 2, 2) == in_turn(uncached.square, 2, 2) == [4, 4]
    assert (one.calls, uncached.calls) == (1, 2)
    Squarer.square.cache_clear(one)
    assert one.cache == {}


@with_and_without_lock
def test_failures_and_oversized_values_are_not_kept(lock):
    cache = LRUCache(3, getsizeof=len)

    @cached(cache, lock=lock)
    async def look_up(name):
        return {"long": "too long"}[name]

    assert in_turn(look_up, "long", "long") == ["too long"] * 2
    with pytest.raises(KeyError):
        in_turn(look_up, "missing")
    assert not cache


def test_with_no_cache():
    @cached(None, info=True)
    async def same(value):
        return value

    assert inspect.iscoroutinefunction(same)
    assert in_turn(same, 1, 1) == [1, 1]
    assert same.cache_info() == (0, 2, 0, 0)
