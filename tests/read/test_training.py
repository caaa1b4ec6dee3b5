import subprocess
import sys
from itertools import islice

import numpy as np
import pytest

from butfor.read.base import load_base
from butfor.read.encoder import Encoder
from butfor.read.inputs import to_pieces
from butfor.read.labels import Kind, Role
from butfor.read.training.examples import label
from butfor.read.training.grammar import Grammar
from butfor.read.training.written import written_stories
from butfor.read.weights import DATA, TAGGER_FILE, pack, unpack

WORDS = ["anchor", "basket", "copper", "dune"]


def test_the_grammar_is_seeded_and_leaves_no_marks():
    first, again = (list(islice(Grammar(3, WORDS).examples(), 1500)) for _ in range(2))
    assert first == again
    for example in first:
        assert not {word.text for word in example.words} & set("«»⟦⟧{}[]¶")
        for frame in example.frames.values():
            assert set(frame.roles) <= set(example.keys)
            if frame.kind is Kind.EQUAL:
                assert Role.TARGET in {role for role, _ in frame.roles.values()}


def test_the_written_stories_are_well_marked():
    examples = [label(sentence.draft) for story in written_stories() for sentence in story]
    assert len(examples) > 5000
    assert all(set(f.roles) <= set(each.keys) for each in examples for f in each.frames.values())


def test_numpy_agrees_with_torch():
    torch = pytest.importorskip("torch")
    from butfor.read.training.network import Network

    base = load_base()
    weights = unpack(DATA / TAGGER_FILE, base.weights)
    network = Network(len(weights["pieces.weight"]), len(weights["positions.weight"]))
    network.load_state_dict({name: torch.tensor(each) for name, each in weights.items()})
    pieces = to_pieces(base.tokenizer, ["%", "of", "unwatered", "ferns", "wilt", "."], [0])
    encoder = Encoder(weights)
    ours = encoder.refocus(encoder.words(pieces), pieces, [1])
    with torch.no_grad():
        inputs = (pieces.ids, pieces.is_number, pieces.pooling())
        words = network.encode(*(torch.tensor(each)[None] for each in inputs))
        present = torch.ones(words.shape[:2], dtype=torch.bool)
        offsets = torch.tensor(pieces.offsets(1))[None]
        theirs = network.refocus(words, present, torch.tensor([0]), torch.tensor([1]), offsets)
    np.testing.assert_allclose(ours, theirs.numpy(), atol=0.03)


def test_packing_keeps_a_difference_closely(tmp_path):
    rng = np.random.default_rng(0)
    base = {"layers.0.query.bias": np.ones(4, np.float32), "w": rng.normal(size=(8, 50))}
    trained = {"w": base["w"] + rng.normal(0, 0.01, (8, 50)), "head": rng.normal(size=(3, 8))}
    (tmp_path / "w.npz").write_bytes(pack(trained, base))
    restored = unpack(tmp_path / "w.npz", base)
    np.testing.assert_allclose(restored["w"], trained["w"], atol=0.002)
    np.testing.assert_allclose(restored["head"], trained["head"], atol=0.02)


def test_the_shipped_weights_are_small():
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 12_000_000


def test_one_command_retrains(tmp_path):
    pytest.importorskip("torch")
    command = ["-m", "butfor.read.training", "--pieces", "900", "--pairs", "60", "--out", tmp_path]
    subprocess.run([sys.executable, *command], check=True, capture_output=True)
    base = load_base().weights
    trained = unpack(tmp_path / TAGGER_FILE, base)
    assert not np.array_equal(trained["layers.5.widen.weight"], base["layers.5.widen.weight"])
    assert (tmp_path / "pairs.npz").is_file()
