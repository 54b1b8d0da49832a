import humanize
import pytest

SIZES = {
    "0 Bytes": 0,
    "1 Byte": 1,
    "-1 Byte": -1,
    "300B": 300,
    "3.0 kB": 3000,
    "3 MB": 3_000_000,
    "2.9 KiB": 2970,
    "2.9K": 2970,
    "2.930K": 3000,
    "-4.0 KiB": -4096,
    "1.5G": 3 * 2**29,
    "1.0E": 2**60,
    "1.1 YB": 11 * 10**23,
    "34000.0 QB": 34 * 10**33,
    "1.5 QiB": 3 * 2**99,
    "1.1Q": (11 * 2**100 + 5) // 10,
}


@pytest.mark.parametrize("text", SIZES)
def test_reads_a_size(text):
    size = humanize.parse_size(text)
    assert (type(size), size) == (int, SIZES[text])


@pytest.mark.parametrize(
    ("base", "style"), [(1000, {}), (1024, {"binary": True}), (1024, {"gnu": True})]
)
def test_undoes_naturalsize_for_each_unit(base, style):
    for size in (7 * base**power for power in range(11)):
        assert humanize.parse_size(humanize.naturalsize(size, **style)) == size


@pytest.mark.parametrize("text", ["", "kB", "3 apples", "1.2.3 MB", "3 MB of it", "nan kB"])
def test_refuses_other_text(text):
    with pytest.raises(ValueError):
        humanize.parse_size(text)
