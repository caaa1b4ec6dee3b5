"""`--config FILE`: a command's flags, and its llms, in TOML, YAML or JSON."""

from __future__ import annotations

import json
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from butfor.errors import InputError
from butfor.files import check_format, read_text
from butfor.model.suggestions import quote, suggest

FORMAT = 1

LLM_KEYS = ("base_url", "key_variable", "temperature", "max_tokens", "concurrency", "timeout")


def add_config_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--config", metavar="FILE", help="these flags, and each llm's address, in a TOML file"
    )
    parser.set_defaults(parser=parser)


def apply_config(options: Namespace) -> None:
    """Fill in the flags that were not given. The file's llms become `options.llm_entries`."""
    if hasattr(options, "llm_entries"):
        return
    options.llm_entries = []
    if not options.config:
        return
    path = options.config
    config = _keyed(_parse(path), path)
    check_format(path, config.pop("format", FORMAT), FORMAT)
    # argparse has no public way to list a parser's flags.
    flags = {each.dest: each for each in options.parser._actions if each.option_strings}
    flags = {name: flags[name] for name in flags if name not in ("help", "config")}
    for name in ("llm", "llms"):
        listed = config.pop(name, [])
        for entry in listed if isinstance(listed, list) else [listed]:
            options.llm_entries.append(_llm_entry(entry, flags, path))
    options.given = {name for name in LLM_KEYS if getattr(options, name) is not None}
    for key, value in config.items():
        name = "method" if key == "methods" else key
        if name not in flags:
            raise InputError(f"{path}: there is no setting {quote(key)}{suggest(key, flags)}")
        if getattr(options, name) == flags[name].default:
            setattr(options, name, _converted(value, flags[name], path))


def _parse(path: str) -> Any:
    import tomllib

    import yaml  # type: ignore[import-untyped, unused-ignore]

    text, suffix = read_text(path), Path(path).suffix.lower()
    try:
        if suffix in (".yaml", ".yml"):
            return yaml.safe_load(text)
        return json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
    except yaml.YAMLError as error:
        # Its own message would quote the line, which may hold a key.
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 1
        raise InputError(f"{path}, line {line}: this is not valid YAML") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML, JSON or YAML: {error}") from None


def _keyed(table: Any, path: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f"{path} must hold settings by name, such as temperature = 0.7")
    keyed = {str(key).strip().lower().replace("-", "_"): value for key, value in table.items()}
    if keyed.keys() & {"key", "api_key"}:
        raise InputError(f"{path}: keep the key in a variable, and name that as key_variable")
    # A setting that is left blank, as YAML allows, is not set.
    return {key: value for key, value in keyed.items() if value is not None}


def _llm_entry(entry: Any, flags: Mapping[str, Action], path: str) -> dict[str, Any]:
    table = _keyed(entry if isinstance(entry, dict) else {"spec": entry}, path)
    known = ("spec", "name", "extra", *LLM_KEYS)
    for key in table:
        if key not in known:
            raise InputError(f"{path}: an llm has no setting {quote(key)}{suggest(key, known)}")
    if not isinstance(table.get("spec"), str) or not isinstance(table.get("name", ""), str):
        raise InputError(f'{path}: each llm needs a spec, such as spec = "openai:NAME"')
    try:
        table["extra"] = dict(json.loads(json.dumps(table.get("extra", {}), allow_nan=False)))
    except (TypeError, ValueError):
        raise InputError(f"{path}: an llm's extra is a table of request fields") from None
    return table | {
        key: _converted(table[key], flags[key], path) for key in LLM_KEYS & table.keys()
    }


def _converted(value: Any, flag: Action, path: str) -> Any:
    """The value as the flag would have taken it from the command line."""
    wrong = InputError(f"{path}: {flag.dest} is not a value that {flag.option_strings[-1]} takes")
    if flag.nargs == 0:
        if not isinstance(value, bool):
            raise wrong
        return value
    values = value if isinstance(value, list) else [value]
    if any(isinstance(each, dict | list | bool | None) for each in values):
        raise wrong
    values = [int(v) if isinstance(v, float) and v.is_integer() else v for v in values]  # 1e6
    convert = flag.type if callable(flag.type) else str
    try:
        if type(flag).__name__ == "_AppendAction":
            return [convert(str(each)) for each in values]
        converted = convert(",".join(map(str, values)))
    except ValueError:
        raise wrong from None
    if not flag.choices:
        return converted
    if (chosen := str(converted).strip().lower()) not in flag.choices:
        raise InputError(f"{wrong}: it is {' or '.join(flag.choices)}")
    return chosen
