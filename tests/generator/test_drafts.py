import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

import butfor
from butfor.errors import InputError
from butfor.generator import drafts
from butfor.generator.drafts import drafting
from butfor.generator.summary import Summary, row_of

FORMAT_1 = {
    "format": 1,
    "order": "mine",
    "bytes": {"": 4},
    "summary": {
        "items": 1,
        "families": 1,
        "last_family": "a",
        "next_index": 1,
        "tallies": {"nodes 3": 1},
    },
}
FOLDER, PATHS = Path("set.unfinished"), {"": Path("set")}


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(drafts, "_SECONDS_BETWEEN_MARKS", -1)


@pytest.fixture
def stopped():
    FOLDER.mkdir()
    (FOLDER / "progress.json").write_text(json.dumps(FORMAT_1))
    (FOLDER / "items.draft").write_text("one\ntw")


def test_a_set_that_is_stopped_at_every_row_ends_as_one_that_never_was():
    rows, whole = [row_of(None, item) for item in butfor.generate(9, noise="VP,IV")], Summary()
    for row in rows:
        whole.add(row)
        with suppress(KeyboardInterrupt), drafting(FOLDER, "mine", PATHS) as set_so_far:
            assert set_so_far.summary.next_index == row.place
            set_so_far.write(row)
            if row is not rows[-1]:
                raise KeyboardInterrupt
    assert Path("set").read_bytes() == b"".join(row.line for row in rows)
    assert set_so_far.summary == whole and not FOLDER.exists()


def test_what_follows_the_last_mark_is_cut_off(stopped):
    with drafting(FOLDER, "mine", PATHS) as set_so_far:
        assert set_so_far.summary.counts("nodes") == {"3": 1}
    assert Path("set").read_text() == "one\n"


def test_another_order_and_a_short_draft_are_refused_and_kept(stopped):
    with pytest.raises(InputError, match="other options"), drafting(FOLDER, "theirs", PATHS):
        pass
    assert (FOLDER / "items.draft").read_text() == "one\ntw"
    shutil.move(FOLDER / "items.draft", "elsewhere")
    with pytest.raises(InputError, match="damaged"), drafting(FOLDER, "mine", PATHS):
        pass
    assert not Path("set").exists()
