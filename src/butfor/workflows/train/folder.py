"""A training's folder: its record, its checkpoints, and at last the adapter."""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from butfor.errors import InputError
from butfor.files import check_format, folder_lock, read_text, write_file
from butfor.llm.local import check_folder, check_installed
from butfor.report.text import counted
from butfor.version import __version__
from butfor.workflows.train.lessons import Lesson, Tell
from butfor.workflows.train.settings import Tuning, trainable_name

FORMAT = 1
RECORD = "training.json"

_CHECKPOINTS = "checkpoints"
_ADAPTER = ("adapter_model.safetensors", "adapter_config.json")
"""In the order of writing: the second marks a folder as an adapter."""


@dataclass(frozen=True)
class Record:
    settings: Mapping[str, Any]
    """All that decides the adapter, so that only the same training resumes."""
    finished: bool = False
    items: int = 0
    losses: Sequence[float] = ()
    """Of each step, per token learned."""

    def fields(self) -> dict[str, Any]:
        return {"format": FORMAT, "butfor": __version__, **asdict(self)}

    def summary(self) -> str:
        """A step's loss is noisy, so this takes a tenth of the steps at each end."""
        tenth = max(1, len(self.losses) // 10)
        first, last = fmean(self.losses[:tenth]), fmean(self.losses[-tenth:])
        return (
            f"Trained on {counted(self.items, 'item')} for {counted(len(self.losses), 'step')}. "
            f"The loss on the {self.settings['loss']} went from {first:.3f} to {last:.3f} a token."
        )

    def write(self, folder: Path) -> None:
        write_file(folder / RECORD, json.dumps(self.fields(), indent=2) + "\n")

    @classmethod
    def read(cls, folder: Path) -> Record:
        path = folder / RECORD
        try:
            row = json.loads(read_text(path))
            check_format(path, row["format"], FORMAT)
            return cls(dict(row["settings"]), row["finished"], row["items"], list(row["losses"]))
        except (ValueError, RecursionError, KeyError, TypeError):
            raise InputError(
                f"{path} is damaged, or is not butfor's; choose another folder"
            ) from None


def check_ready(spec: str, folder: Path) -> None:
    """What can be refused before the lessons are made, which may take many minutes."""
    name = trainable_name(spec)
    check_installed("peft", "accelerate")
    check_folder(name)
    if Path(_lasting_name(name)) == folder.resolve():
        raise InputError(f"{folder} holds the llm itself; choose another folder for the adapter")
    if folder.is_file():
        raise InputError(f"{folder} is a file, and an adapter needs a folder")


def train(lessons: Sequence[Lesson], spec: str, folder: Path, tuning: Tuning, tell: Tell) -> Record:
    """Begin the training, go on with it, or find it finished."""
    base = _lasting_name(trainable_name(spec))
    taught = hashlib.sha256()
    for each in lessons:
        taught.update(json.dumps((each.prompt, each.reply)).encode())
    data = taught.hexdigest()[:16]
    record = Record({"llm": f"hf:{base}", "data": data, **asdict(tuning)})
    check_ready(spec, folder)
    with folder_lock(folder):
        if finished := _finished(folder, record):
            tell(f"the training in {folder} was finished already")
            return finished

        from butfor.workflows.train.lora import Session

        session = Session(base, lessons, tuning, tell)
        record.write(folder)
        losses = session.run(folder / _CHECKPOINTS)
        session.save(draft := folder / _CHECKPOINTS / "adapter")
        for name in _ADAPTER:
            (draft / name).replace(folder / name)
        record = replace(record, finished=True, items=session.items, losses=losses)
        record.write(folder)
        shutil.rmtree(folder / _CHECKPOINTS)
    return record


def _lasting_name(name: str) -> str:
    """An adapter names its base, and must find it from any working directory."""
    path = Path(name).expanduser()
    return str(path.resolve()) if path.is_dir() else name


def _finished(folder: Path, wanted: Record) -> Record | None:
    """Refuses a folder in which anything would be lost."""
    kept = [name for name in (*_ADAPTER, "config.json") if (folder / name).exists()]
    kept += [_CHECKPOINTS] if any((folder / _CHECKPOINTS).glob("*")) else []
    if not kept:
        if (folder / RECORD).exists():
            Record.read(folder)  # It may be replaced only if it is ours.
        return None
    if not (folder / RECORD).exists():
        raise InputError(f"{folder} has {kept[0]} from elsewhere; choose another folder")
    found = Record.read(folder)
    if changed := [
        key for key, value in wanted.settings.items() if found.settings.get(key) != value
    ]:
        names = ", ".join(changed).replace("_", " ")
        raise InputError(
            f"{folder} holds a training that differs in its {names}; "
            "choose another folder, or delete that one"
        )
    return found if found.finished and set(_ADAPTER) <= set(kept) else None
