"""The parts of a name are the same under any separator, script or inflection."""

import pytest

from grounding.instruments.names import NameIndex, is_inflection, parts_of


@pytest.mark.parametrize(
    "name", ["Dark red", "dark-red", "dark_red", "darkRed", "DARK/RED", "dark·red", "dark (red)"]
)
def test_any_separator_gives_the_same_parts(name):
    assert parts_of(name) == ["dark", "red"]


@pytest.mark.parametrize(
    "names",
    [
        ["dark red", "dark blue", "light red", "light green"],
        ["kind1-sort1", "kind1-sort2", "kind2-sort1", "kind2-sort3"],
        ["深红", "深蓝", "浅红", "浅绿"],
        ["dunkelrot", "dunkelblau", "hellrot", "hellgrün"],
        ["тёмно-красный", "тёмный синий", "светлая красная", "светло-зелёное"],
        ["गहरा लाल", "गहरा नीला", "हल्का लाल", "हल्का सफ़ेद"],
        ["แดงเข้ม", "ฟ้าเข้ม", "แดงอ่อน", "เขียวอ่อน"],
    ],
)
def test_a_name_finds_those_that_share_a_part(names):
    assert NameIndex(names[1:]).sharing(names[0]) == [0, 1]


@pytest.mark.parametrize(
    ("name", "other", "expected"),
    [
        ("red", "reds", True),
        ("big city", "Bigger-cities", True),
        ("красный", "красная", True),
        ("사과", "사과들", True),
        ("kitabu", "vitabu", True),
        ("black", "blank", False),
        ("kind1", "kind2", False),
        ("dark red", "dark", False),
        ("深红", "深蓝", False),
    ],
)
def test_inflections_are_one_name(name, other, expected):
    assert is_inflection(name, other) == is_inflection(other, name) == expected


def test_every_form_of_a_part_is_found_for_holding_out():
    index = NameIndex(["red car", "reds", "old cars", "blue", "?"])
    assert index.sharing_a_form("red") == [0, 1]
    assert index.sharing_a_form("car") == [0, 2]
    assert index.sharing_a_form("?") == [4]
