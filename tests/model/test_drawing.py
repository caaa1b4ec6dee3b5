import random
from itertools import combinations
from xml.etree import ElementTree

import pytest

from butfor.errors import LimitError
from butfor.model.drawing import write_dot, write_svg
from butfor.model.drawing.layout import BOX_HEIGHT, lay_out
from butfor.model.model import Model
from butfor.model.notation import parse_model
from butfor.model.statements import Confounded, Edge


def inside(point, box):
    return abs(point[0] - box.x) < box.width / 2 and abs(point[1] - box.y) < BOX_HEIGHT / 2 + 1


def test_each_arrow_joins_its_own_boxes_and_touches_no_other():
    rng = random.Random(0)
    for _ in range(30):
        names = ["v" * rng.randint(1, 12) + str(index) for index in range(9)]
        pairs = [pair for pair in combinations(names, 2) if rng.random() < 0.3]
        hidden = tuple(rng.sample(names, 2))
        layout = lay_out(Model((*(Edge(*pair) for pair in pairs), Confounded(*hidden))))
        touched = [
            tuple(b.label for p in (*a.curve, a.head[0]) for b in layout.boxes if inside(p, b))
            for a in layout.arrows
        ]
        assert touched == [*pairs, *(("?", name) for name in hidden)]
        for a, b in combinations(layout.boxes, 2):
            assert a.y != b.y or abs(a.x - b.x) > (a.width + b.width) / 2
        assert all(b.width / 2 < b.x < layout.width - b.width / 2 for b in layout.boxes)


def test_names_stay_text():
    model = Model((Edge('<b>"&\\', "bell\x07"),))
    labels = ElementTree.fromstring(write_svg(model)).findall("{*}text")
    assert [label.text for label in labels] == ['<b>"&\\', "bell "]
    assert '"<b>\\"&\\\\" -> ' in write_dot(model)


def test_an_empty_graph_is_drawn_and_a_huge_one_refused():
    assert ElementTree.fromstring(write_svg(Model())) is not None
    with pytest.raises(LimitError, match="Graphviz"):
        write_svg(parse_model("\n".join(f"v{i} -> v{i + 1}\nv0 -> v{i + 1}" for i in range(300))))
