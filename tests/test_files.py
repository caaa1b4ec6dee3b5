import gzip

import pytest

from butfor.errors import InputError, LimitError
from butfor.files import read_text, write_file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_is_the_same_however_it_was_saved(encoding, line_end, tmp_path):
    (tmp_path / "a").write_bytes(f"café -> größe{line_end}x".encode(encoding))
    assert read_text(tmp_path / "a") == "café -> größe\nx"


def test_a_decomposed_accent_is_composed(tmp_path):
    (tmp_path / "a").write_text("cafe\N{COMBINING ACUTE ACCENT}", encoding="utf-8")
    assert read_text(tmp_path / "a") == "café"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (b"\0" * 64, "binary"),
        (b"one\ncaf\xe9\n", "line 2.*UTF-8"),
        (gzip.compress(b"a -> b" * 100, mtime=0)[:-12], "damaged"),
    ],
    ids=["png", "zeros", "latin-1", "cut gzip"],
)
def test_what_is_not_text_is_refused(content, message, tmp_path):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / "a")


def test_the_limit_holds_after_unzipping(tmp_path):
    (tmp_path / "a").write_bytes(gzip.compress(b" " * 100_000))
    with pytest.raises(LimitError):
        read_text(tmp_path / "a", limit=10_000)


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    (tmp_path / "orchard.txt").touch()
    with pytest.raises(InputError, match=r"did you mean .*orchard\.txt"):
        read_text(tmp_path / "orchrad.txt")
    with pytest.raises(InputError, match="cannot read"):
        read_text(tmp_path)


def test_writing_keeps_links_and_permissions_and_leaves_no_draft(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    write_file(tmp_path / "link", "new")
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
    assert {path.name for path in tmp_path.iterdir()} == {"real", "link"}
    with pytest.raises(InputError, match="folder does not exist"):
        write_file(tmp_path / "absent" / "file", "new")
