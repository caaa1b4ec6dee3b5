"""`butfor perturb RUN --reasoning`."""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from butfor.audit.reasoning import analyse
from butfor.cli.llm_flags import chosen_limits, chosen_llms
from butfor.cli.output import ExitStatus, show_dry_run, status_of_run, tell
from butfor.errors import InputError
from butfor.evaluate.run import Run
from butfor.files import write_file
from butfor.report.page import Block, Notice, page, terminal_text
from butfor.report.reasoning import CAVEAT, reasoning_blocks, summary
from butfor.workflows.mediation import FORMAT, Experiment, Outcome, intervene, write_trials


def run(options: Namespace) -> ExitStatus:
    source = Run(options.data)
    names = [each["name"] for each in source.settings["llms"]]
    # The run's own address is not reused: a run may be someone else's, and the key is yours.
    if not (llms := chosen_llms(options)):
        hint = f", such as --llm {names[0]}" if names else ""
        raise InputError(f"--reasoning asks the run's llm again, so name it{hint}")
    folder, limits = Path(options.out or source.folder / "reasoning"), chosen_limits(options)
    experiment = Experiment(source, folder, options.method, options.limit)
    outcomes = [intervene(experiment, llm, limits) for llm in llms]
    if limits.dry_run:
        calls, stored = sum(o.needed for o in outcomes), sum(o.reused for o in outcomes)
        show_dry_run(calls, calls, stored, options.json)
        return ExitStatus.ANSWERED

    unfinished = [each.unfinished for each in outcomes if each.unfinished]
    _report(outcomes, folder, unfinished, options.json)
    tell(warning for each in outcomes for warning in each.warnings)
    return status_of_run(unfinished)


def _report(
    outcomes: Sequence[Outcome], folder: Path, unfinished: Sequence[str], as_json: bool
) -> None:
    found = [(each, analyse(each.trials)) for each in outcomes if each.trials]
    blocks: list[Block] = [Notice(f"Unfinished: {reason}") for reason in unfinished]
    for each, mediation in found:
        blocks += reasoning_blocks(f"{each.llm}, {each.method}", mediation, each.left_out)
    blocks.append(Notice(CAVEAT))
    if found:
        write_trials(outcomes, folder)
        write_file(folder / "report.html", page("Reasoning as a mediator", blocks))
    if as_json:
        results = [
            {"llm": each.llm, "method": each.method, "summary": summary(mediation)}
            | asdict(mediation)
            | {"left_out": each.left_out}
            for each, mediation in found
        ]
        state = {"finished": not unfinished, "calls": sum(each.calls for each in outcomes)}
        print(json.dumps({"format": FORMAT, **state, "results": results}))
    elif found:
        print(terminal_text([*blocks, f"The page is {folder / 'report.html'}"]))
