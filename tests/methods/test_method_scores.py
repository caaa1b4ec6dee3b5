from butfor.evaluate.question import Question
from butfor.evaluate.runner import evaluate
from butfor.llm.scripted import ScriptedLlm
from butfor.llm.stated import Form, StatedAnswer
from butfor.methods.registry import find_method
from butfor.report.run import write_report


def test_the_report_gives_the_share_that_is_consistent(tmp_path):
    def script(request):
        slips = "Case 0" in request.text
        if request.step == "intervene":
            return f'{{"change": "", "problem": "Case {int(not slips)}!", "undo": "Undo."}}'
        return (
            "no"
            if request.step == "intervened" or (request.step == "restored" and slips)
            else "yes"
        )

    questions = [
        Question(str(n), f"Case {n}?", Form.YES_NO, StatedAnswer.verdict(True)) for n in range(4)
    ]
    evaluate(questions, tmp_path, [ScriptedLlm(script)], [find_method("dcc"), find_method("cot")])
    tables = write_report([tmp_path]).fields()["tables"]
    [row] = tables["Double counterfactual consistency, %"]
    assert (row["Method"], row["Consistent"], row["Responsive"]) == ("dcc", 0.75, 1)
    assert "Events found, %" not in tables
