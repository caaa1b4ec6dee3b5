"""What the writer and the checker are asked."""

from importlib.resources import files
from string import Template


def prompt(name: str, /, **values: object) -> str:
    text = files(__package__).joinpath(f"{name}.txt").read_text("utf-8")
    return Template(text).substitute(values).strip()
