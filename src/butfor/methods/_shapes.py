"""Lenient types for the JSON that llms write."""

from __future__ import annotations

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field


def identifier(name: str) -> str:
    """`Heavy rain` and `heavy_rain` are one name."""
    return re.sub(r"\W+", "_", name.casefold()).strip("_")


Name = Annotated[str, AfterValidator(identifier), Field(min_length=1, max_length=120)]


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)
