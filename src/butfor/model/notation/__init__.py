"""The notation of `.causal` files and queries. Whatever is written parses back equal."""

from butfor.model.notation.numbers import parse_number, write_number
from butfor.model.notation.queries import parse_query
from butfor.model.notation.statements import parse_model
from butfor.model.notation.writing import (
    write_event,
    write_expression,
    write_model,
    write_name,
    write_query,
    write_setting,
    write_statement,
)

__all__ = [
    "parse_model",
    "parse_number",
    "parse_query",
    "write_event",
    "write_expression",
    "write_model",
    "write_name",
    "write_number",
    "write_query",
    "write_setting",
    "write_statement",
]
