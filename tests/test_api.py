import pickle

import pytest

import butfor

MODEL = "a -> b\nP(b | a) = 30 of 100\nP(b | not a) = 0.1"


def test_an_answer_can_come_back_from_another_process():
    answer = butfor.solve(MODEL, "P(b)")
    copy = pickle.loads(pickle.dumps(answer))
    assert (copy, copy.missing) == (answer, "P(a)")
    assert (copy.steps, copy.sampling_interval) == (answer.steps, answer.sampling_interval)


def test_an_answer_shows_only_the_fields_that_apply():
    shown = "Answer(status='exact', value=0.0, low=0.0, high=0.0, sharp=True, guess=0.0)"
    assert repr(butfor.solve(MODEL, "ate(b, a)")) == shown


def test_a_path_and_a_model_are_not_taken_for_each_other():
    with pytest.raises(butfor.ButforError, match=r"use butfor\.load\('m\.causal'\)"):
        butfor.solve("m.causal", "P(b)")
    with pytest.raises(butfor.ButforError, match="by its path, not as Model"):
        butfor.load(butfor.Model())
