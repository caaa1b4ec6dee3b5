"""Runs a method against replies that are written out beforehand."""

import json

from butfor.evaluate.work import attempt
from butfor.llm.driver import Driver
from butfor.llm.messages import Reply, Unusable
from butfor.llm.scripted import ScriptedLlm
from butfor.llm.stated import Form
from butfor.methods.base import INSTRUCTIONS, Options, Problem, Result
from butfor.methods.registry import find_method


def problem(form=Form.YES_NO, question="Did the frost kill the vine?", **parts):
    parts = {"context": "Frost came, and the vine died.", "instruction": INSTRUCTIONS[form]} | parts
    return Problem(question=question, form=form, **parts)


def run(method, script, asked=None, **options):
    """The result and the requests. A script is a function, or the replies by step."""

    def reply(request):
        said = script(request) if callable(script) else script[request.step]
        if isinstance(said, list):
            said = said.pop(0)
        return said if isinstance(said, str | Reply) else json.dumps(said)

    llm = ScriptedLlm(reply)
    method = find_method(method) if isinstance(method, str) else method
    [result] = Driver(llm).gather([attempt(method, asked or problem(), Options(**options))])
    return Result(None, failure=result) if isinstance(result, Unusable) else result, llm.requests


def steps_of(requests):
    return [request.step for request in requests]
