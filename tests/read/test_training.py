import subprocess
import sys
from itertools import chain, islice
from random import Random

import numpy as np
import pytest

from butfor.read.base import load_base
from butfor.read.claims import phrases_of
from butfor.read.embedding import embed
from butfor.read.encoder import Encoder
from butfor.read.inputs import to_pieces
from butfor.read.labels import Kind, Role
from butfor.read.pairs import describe, judge
from butfor.read.senses import senses, to_inputs
from butfor.read.training.examples import label
from butfor.read.training.grammar import Grammar
from butfor.read.training.pair_stories import from_lexicon
from butfor.read.training.passages import passages
from butfor.read.training.written import read_stories, written_stories
from butfor.read.weights import DATA, TAGGER_FILE, pack, unpack

WORDS = ["anchor", "basket", "copper", "dune"]


def test_the_training_text_is_seeded_and_leaves_no_marks():
    stories = written_stories()[::40]
    first, again = (list(islice(passages(Grammar(3, WORDS), stories), 400)) for _ in range(2))
    assert first == again
    for example in chain.from_iterable(first):
        assert not {word.text for word in example.words} & set("«»⟦⟧{}[]¶")
        for (frame,) in example.tagging.frames.values():
            known = len(example.tagging.mentions) + len(example.memory)
            assert all(part.mention < known for part in frame.parts)
            if frame.kind is Kind.EQUAL:
                assert Role.TARGET in {part.role for part in frame.parts}


def test_what_is_understood_points_to_the_earlier_mention(tmp_path):
    (tmp_path / "s.txt").write_text(
        "{1: 30%} of [-x g1: unglazed] <pots> [y t1: crack].\n"
        "Of the others, {1: 5%} do. [x g1:] [y t1:]\n"
    )
    _, second = label(next(read_stories(tmp_path / "s.txt")))
    (frame,) = second.tagging.frames[4]
    found = {(*second.memory[p.mention].stems, p.role, p.negated) for p in frame.parts}
    assert found == {("unglaz", Role.GIVEN, True), ("crack", Role.TARGET, False)}


def test_the_tagger_in_numpy_agrees_with_torch():
    torch = pytest.importorskip("torch")
    from butfor.read.training.network import Network

    base = load_base()
    weights = unpack(DATA / TAGGER_FILE, base.weights)
    network = Network(len(weights["pieces.weight"]), len(weights["positions.weight"])).eval()
    network.load_state_dict({name: torch.tensor(each) for name, each in weights.items()})
    pieces = to_pieces(base.tokenizer, ["%", "of", "unwatered", "ferns", "or", "%", ";"], [0, 5])
    cues = np.array([[0, 12, 18, 20, 23, 44, 65]])
    encoder = Encoder(weights)
    other = to_pieces(base.tokenizer, ["moss", "spreads"], [])
    words = pieces.pooling() @ encoder.encode_each([other, pieces])[1]
    echoes, anchors, size = np.arange(len(words)), [0, 1, 6], len(words) + 1
    ours = encoder.refocus(words, echoes, encoder.recall(words[3:4], cues), pieces, anchors)
    neighbours = torch.full((3, size, 2), -1)
    neighbours[1, :, 1], neighbours[2, :, 0] = torch.arange(size, 3 * size).chunk(2)[::-1]
    with torch.no_grad():
        ids, marks, pooling = map(torch.tensor, (pieces.ids, pieces.is_number, pieces.pooling()))
        words = pooling @ network.encode(ids, marks, [len(ids)])
        recalled = network.recalled_in(words[3:4]) + network.cues(torch.tensor(cues))
        seen = torch.cat([network.word_in(words) + network.echoes(torch.tensor(echoes)), recalled])
        views = [
            seen
            + network.anchor_in(words[at])
            + network.offsets(torch.tensor(pieces.offsets(at, 1)))
            for at in anchors
        ]
        theirs = network.refocus(torch.cat(views), [size] * 3, neighbours)
    np.testing.assert_allclose(np.concatenate(ours), theirs.numpy(), atol=0.05)


def test_the_pair_scorer_in_numpy_agrees_with_torch():
    torch = pytest.importorskip("torch")
    from butfor.read.training.fit_pairs import Judge
    from butfor.read.training.fit_senses import Senses

    def arrays(network):
        return {name: each.numpy() for name, each in network.state_dict().items()}

    claims = from_lexicon(Random(1), WORDS).claims
    phrases = phrases_of([(claim,) for claim in claims])
    known, senser = embed(phrases), Senses().eval()
    inputs = to_inputs(list(known.values()))
    pairs = describe(phrases, claims, known, [arrays(senser)])
    network = Judge(pairs.shape[-1]).eval()
    with torch.no_grad():
        odds, theirs = senser(torch.tensor(inputs)), network(torch.tensor(pairs)[None])[0]
    np.testing.assert_allclose(senses(arrays(senser), inputs), odds.numpy(), atol=1e-4)
    np.testing.assert_allclose(judge(arrays(network), pairs), theirs.numpy(), atol=1e-4)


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
    command = ["-m", "butfor.read.training", "--pieces", "2500", "--pairs", "12", "--out", tmp_path]
    subprocess.run([sys.executable, *command], check=True, capture_output=True)
    base = load_base().weights
    trained = unpack(tmp_path / TAGGER_FILE, base)
    assert not np.array_equal(trained["layers.5.widen.weight"], base["layers.5.widen.weight"])
    assert (tmp_path / "pairs.npz").is_file()
