import cachetools
import pytest


def filled(cache, keys="abcd"):
    for key in keys:
        cache[key] = key.upper()
    return cache


@pytest.mark.parametrize("name", ["Cache", "FIFOCache", "LFUCache", "LRUCache", "RRCache"])
def test_shrinks_and_grows(name):
    cache = filled(getattr(cachetools, name)(4))
    evicted = cache.resize(1)
    assert (cache.maxsize, cache.currsize, len(evicted)) == (1, 1, 3)
    assert sorted([*evicted, *cache.items()]) == [(key, key.upper()) for key in "abcd"]
    assert cache.resize(5) == []
    assert len(filled(cache, "uvwxyz")) == 5


def test_follows_the_policy():
    lru, fifo = filled(cachetools.LRUCache(4)), filled(cachetools.FIFOCache(4))
    assert lru["a"] == fifo["a"]
    assert lru.resize(2) == [("b", "B"), ("c", "C")]
    assert fifo.resize(2) == [("a", "A"), ("b", "B")]
    assert fifo.resize(0) == [("c", "C"), ("d", "D")]


def test_counts_sizes_rather_than_items():
    cache = cachetools.LRUCache(10, getsizeof=len)
    cache.update(a="xxxx", b="xxx", c="xx")
    assert cache.resize(5) == [("a", "xxxx")]
    assert cache.currsize == 5


def test_a_subclass_sees_evictions():
    seen = []

    class Watching(cachetools.LRUCache):
        def popitem(self):
            seen.append(super().popitem())
            return seen[-1]

    assert filled(Watching(4)).resize(2) == seen == [("a", "A"), ("b", "B")]


@pytest.mark.parametrize(
    ("name", "lifetime"), [("TTLCache", 10), ("TLRUCache", lambda key, value, now: now + 10)]
)
@pytest.mark.parametrize(("now", "size", "evicted"), [(11, 2, ""), (11, 1, "c"), (30, 0, "")])
def test_expired_items_are_not_evicted(name, lifetime, now, size, evicted):
    clock = [0]
    cache = filled(getattr(cachetools, name)(4, lifetime, timer=lambda: clock[0]), "ab")
    clock[0] = 5
    filled(cache, "cd")
    clock[0] = now
    assert cache.resize(size) == [(key, key.upper()) for key in evicted]
    assert len(cache) == cache.maxsize == size


def test_a_negative_size_changes_nothing():
    cache = filled(cachetools.LRUCache(4))
    with pytest.raises(ValueError):
        cache.resize(-1)
    assert (cache.maxsize, len(cache)) == (4, 4)
