import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def chance():
    return np.random.default_rng(7)


@pytest.fixture
def saved(tmp_path):
    """Writes text, or columns as CSV, and gives the path."""

    def save(text=None, name="table.csv", **columns):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = pd.DataFrame(columns).to_csv(index=False) if text is None else text
        path.write_text(text, encoding="utf-8")
        return path

    return save
