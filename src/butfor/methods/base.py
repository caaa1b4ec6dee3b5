"""What a method is given, and what it gives back."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any, TypeAlias

from butfor.errors import ModelError
from butfor.llm.conversation import Conversation
from butfor.llm.messages import Message, Unusable, assistant, user
from butfor.llm.settings import check_range
from butfor.llm.stated import CONTRADICTORY, UNDETERMINED, Form, StatedAnswer, letter
from butfor.model.answer import Answer, Status
from butfor.model.notation import parse_number, write_query

Scalar: TypeAlias = str | int | float | bool | None

_MOST_SAMPLES = 100
INSTRUCTIONS = {
    Form.YES_NO: 'Answer "yes" or "no".',
    Form.NUMBER: "Give a number, to at least three decimal places if it is not a whole one.",
    Form.CHOICE: "Give one option.",
    Form.CHOICES: "One or more options are right. Give all of them, with commas between.",
    Form.TEXT: "Answer in a short phrase or sentence.",
}


@dataclass(frozen=True)
class Problem:
    """A question without its gold."""

    context: str
    """The story or background. It is empty when there is none, or it is withheld."""
    question: str
    form: Form
    options: tuple[str, ...] = ()
    instruction: str = ""
    """What counts as an answer."""
    labels: tuple[str, ...] = ()
    """Given only when the question lists the options itself: the labels that it uses."""
    examples: tuple[Example, ...] = ()
    annotations: Mapping[str, Any] = field(default_factory=dict)
    """Empty unless the method is an oracle."""

    @property
    def option_labels(self) -> tuple[str, ...]:
        return self.labels or tuple(map(letter, range(len(self.options))))

    @property
    def asked(self) -> str:
        """The question and its options."""
        listed = (f"({letter(index)}) {option}" for index, option in enumerate(self.options))
        return self.question if self.labels else "\n".join((self.question, *listed))

    @property
    def story(self) -> str:
        """All but the instruction."""
        return "\n\n".join(filter(None, (self.context, self.asked)))

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, (self.story, self.instruction)))

    @property
    def allows_doubt(self) -> bool:
        """Whether the instruction offers a range or "undetermined" as an answer."""
        return any(word in self.instruction.lower() for word in ("undetermined", "range"))

    def find_answer(self, reply: str) -> StatedAnswer | None:
        """The last answer that a reply states."""
        from butfor.llm.finding import find_answer

        return find_answer(reply, self.form, self.options, self.option_labels, self.question)

    def messages(self, ask: Callable[[Problem], str]) -> list[Message]:
        """The examples as earlier turns, then this problem, each put as `ask` words it."""
        turns = [(user(ask(each.problem)), assistant(each.reply)) for each in self.examples]
        return [*(message for turn in turns for message in turn), user(ask(self))]


@dataclass(frozen=True)
class Example:
    """A solved problem, shown before the one that is asked."""

    problem: Problem
    answer: StatedAnswer
    working: str = ""

    @property
    def reply(self) -> str:
        last_line = f"Answer: {self.answer.written(self.problem.option_labels)}"
        return f"{self.working}\n{last_line}".lstrip()


@dataclass(frozen=True)
class Options:
    """What a user may tell the methods. They count among a run's settings."""

    knowledge: str | None = None
    """A file or folder of text to retrieve from."""
    no_context: bool = False
    """The runner withholds the context, so a method need not look at this."""
    samples: int | None = None
    """How many samples, branches or attempts. Each method has its own default."""

    def __post_init__(self) -> None:
        check_range("the number of samples", self.samples, 1, _MOST_SAMPLES)


@dataclass(frozen=True)
class Result:
    answer: StatedAnswer | None
    """`None` is counted as unparsed, or as the outcome of `failure`."""
    steps: Mapping[str, Any] = field(default_factory=dict)
    """Intermediate results by name, as JSON values, for the transcript."""
    fields: Mapping[str, Scalar] = field(default_factory=dict)
    """More columns for the results."""
    failure: Unusable | None = None
    """In place of raising it, when the steps so far are worth keeping."""


@dataclass(frozen=True)
class Method:
    solve: Callable[[Problem, Options], Conversation[Result] | Result]
    most_calls: int | Callable[[Options], int]
    """For one problem. The runner holds the method to it; 0 means that it needs no llm."""
    name: str = ""
    """The registry fills in the file's name."""
    oracle: bool = False
    """Whether it is shown the annotations."""
    prepare: Callable[[Options], object] | None = None
    """Called once before any request, to check the options or build an index."""

    @property
    def needs_llm(self) -> bool:
        return self.most_calls != 0

    def calls(self, options: Options) -> int:
        return self.most_calls if isinstance(self.most_calls, int) else self.most_calls(options)


def prompt(name: str, /, **values: object) -> str:
    """The text of `prompts/NAME.txt`, with each `$key` filled in."""
    return _template(name).substitute(values).strip()


@cache
def _template(name: str) -> Template:
    return Template(files(__package__).joinpath("prompts", f"{name}.txt").read_text("utf-8"))


def result_of_engine(answer: Answer, problem: Problem) -> Result:
    """The result of a method that reads the problem, and leaves the answer to the engine."""
    steps = {}
    if answer.reading and answer.reading.query:
        steps = {"model": str(answer.reading.model), "query": write_query(answer.reading.query)}
    stated = _forced(answer, problem) or stated_by_engine(answer, problem.form, problem.options)
    failure = None if stated else Unusable(answer.reason or "it read another kind of question")
    return Result(stated, steps, {"engine_status": answer.status.value}, failure)


def _forced(answer: Answer, problem: Problem) -> StatedAnswer | None:
    """The engine's best guess, where the question leaves no way to say that nothing follows."""
    if answer.status is not Status.BOUNDED or answer.guess is None or problem.allows_doubt:
        return None
    if isinstance(answer.guess, str):
        return StatedAnswer.verdict(answer.guess == "yes") if problem.form is Form.YES_NO else None
    return StatedAnswer.number(answer.guess) if problem.form is Form.NUMBER else None


def stated_by_engine(
    answer: Answer, form: Form, options: Sequence[str] = ()
) -> StatedAnswer | None:
    """The engine's answer as one to a question of yes or no, of a number, or of one option."""
    if answer.status is Status.CONTRADICTORY:
        return CONTRADICTORY
    if answer.status is Status.UNREAD:
        return None
    if form is Form.CHOICE:
        return _chosen(answer, options)
    if form is Form.YES_NO and answer.verdict:
        return StatedAnswer.verdict(answer.verdict == "yes")
    if form is Form.NUMBER and answer.value is not None:
        return StatedAnswer.number(answer.value)
    if form is Form.NUMBER and answer.low is not None and answer.high is not None:
        return StatedAnswer.range(answer.low, answer.high)
    open_ended = answer.status in (Status.BOUNDED, Status.UNDEFINED)
    return UNDETERMINED if open_ended and form in (Form.YES_NO, Form.NUMBER) else None


def _chosen(answer: Answer, options: Sequence[str]) -> StatedAnswer | None:
    """The option that beats the others, or that gives the answer's verdict or value."""
    compares = answer.reading and answer.reading.choices
    if said := answer.choice or (not compares and answer.verdict):
        wanted, offered = _words(said), list(map(_words, options))
        fitting = [at for at, words in enumerate(offered) if words == wanted]
        fitting = fitting or [at for at, words in enumerate(offered) if wanted in words]
    elif compares or answer.value is None:
        return UNDETERMINED
    else:
        fitting = [at for at, option in enumerate(options) if _rounds_to(answer.value, option)]
    return StatedAnswer.option(*fitting) if len(fitting) == 1 else None


def _words(text: str) -> str:
    return " ".join(("", *re.findall(r"\w+", text.casefold()), ""))


def _rounds_to(value: float, option: str) -> bool:
    try:
        number = parse_number(option)
    except ModelError:
        return False
    return abs(number.value - value) <= number.slack + 1e-9
