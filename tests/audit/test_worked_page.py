"""The worked page quotes what the commands really print."""

import re
import subprocess
import sys

import pytest

from benchmarks.public_data import REPOSITORY, public_data
from tests.audit.running import run

PAGE = (REPOSITORY / "docs" / "audit-example.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```console\n\$ butfor audit (\S+) (.*?[^\\])\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    outputs = [next(public_data(f"bbh/code-davinci-002-{m}").iterdir()) for m in ("direct", "cot")]
    bbh = tmp_path_factory.mktemp("bbh") / "bbh.csv"
    script = REPOSITORY / "examples" / "bbh_table.py"
    bbh.write_bytes(subprocess.check_output([sys.executable, script, *outputs]))
    return {"bbh.csv": bbh, "o1_answers.csv": public_data("cladder_model_answers/o1_answers.csv")}


def test_the_page_quotes_real_output(tables):
    assert len(EXAMPLES) == PAGE.count("$ butfor audit") > 0
    for table, flags, quoted in EXAMPLES:
        _, out, err = run(tables[table], re.sub(r"[\\']", "", flags))
        assert " ".join((out + err).split()).startswith(" ".join(quoted.split()))
