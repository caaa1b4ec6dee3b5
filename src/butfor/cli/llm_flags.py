"""The flags of every command that asks an llm."""

from __future__ import annotations

import os
from argparse import Action, ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from butfor.cli.config import LLM_KEYS, add_config_flag, apply_config
from butfor.errors import InputError

if TYPE_CHECKING:
    from butfor.llm.backend import Llm
    from butfor.llm.settings import Limits
    from butfor.methods.base import Options


def add_llm_flags(parser: ArgumentParser, several: bool = False) -> None:
    add_config_flag(parser)
    add = parser.add_argument_group("llms" if several else "the llm").add_argument
    specs = "openai:NAME, hf:NAME_OR_FOLDER or batch:NAME"
    if several:
        add("--llm", action="append", metavar="SPEC", help=f"{specs}; may be repeated")
    else:
        add("--llm", metavar="SPEC", help=specs)
    once = partial(add, action=_ForEveryLlm) if several else add
    once(
        "--base-url", metavar="URL", help="any compatible server, such as http://localhost:8000/v1"
    )
    once("--key-variable", metavar="NAME", help="where the key is (default: OPENAI_API_KEY)")
    add("--temperature", type=temperature, metavar="T", help="default: 0; none sends none")
    add("--max-tokens", type=int, metavar="N", help="for one reply (default: 4096; hf: 512)")
    add("--concurrency", type=int, metavar="C", help="requests at once, or hf's batch (default: 8)")
    add("--timeout", type=float, metavar="SECONDS", help="for one request (default: 600)")
    add("--retries", type=int, metavar="N", help="after a failure that may pass (default: 6)")
    add("--token-budget", type=int, metavar="N", help="stop once this many tokens are spent")
    add("--replies", action="append", metavar="FILE", help="the output of a batch")
    if several:
        add("--retry-failed", action="store_true", help="ask again what was rejected for good")
        add("--dry-run", action="store_true", help="count the calls, and make none")


class _ForEveryLlm(Action):
    """`--llm A --base-url X --llm B --base-url Y` would otherwise send both llms to Y."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: Any = None
    ) -> None:
        if getattr(namespace, self.dest) not in (None, values):
            parser.error(
                f"{self.option_strings[0]} holds for every llm, so give it once; in --config FILE, "
                f"each [[llm]] has its own spec and {self.dest}"
            )
        setattr(namespace, self.dest, values)


def add_method_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("options of methods").add_argument
    add("--knowledge", metavar="PATH", help="a file or folder of text to retrieve from")
    add("--samples", type=int, metavar="K", help="samples, branches or attempts for each question")


def temperature(text: str) -> float | str:
    return "none" if text.lower() == "none" else float(text)


def chosen_llms(options: Namespace) -> list[Llm]:
    """A flag overrules an llm's own entry in the config, and that overrules the config's top."""
    apply_config(options)
    entries = options.llm_entries
    if options.llm:
        named = {entry["spec"]: entry for entry in entries}
        named |= {entry["name"]: entry for entry in entries if entry.get("name")}
        specs = [options.llm] if isinstance(options.llm, str) else dict.fromkeys(options.llm)
        entries = [named.get(spec, {"spec": spec}) for spec in specs]
    if not entries:
        if options.base_url:
            raise InputError("a base URL needs an llm too, such as --llm openai:NAME")
        return []

    from butfor.llm.backend import open_llm
    from butfor.llm.settings import LlmSettings

    shared = _given(options, *LLM_KEYS) | {"replies": tuple(options.replies or ())}
    flagged = _given(options, *getattr(options, "given", ()))
    chosen = [shared | entry | flagged for entry in entries]
    for each in chosen:
        if each.get("temperature") == "none":
            each["temperature"] = None
    if options.replies and not any(each["spec"].startswith("batch:") for each in chosen):
        raise InputError("--replies is for an llm given as batch:NAME")
    return [open_llm(LlmSettings(**each)) for each in chosen]


def chosen_limits(options: Namespace) -> Limits:
    from butfor.llm.settings import Limits

    apply_config(options)
    return Limits(**_given(options, "retries", "token_budget", "dry_run", "retry_failed"))


def chosen_options(options: Namespace) -> Options:
    from butfor.methods.base import Options

    if hasattr(options, "config"):
        apply_config(options)
    if options.knowledge is not None and not os.path.exists(options.knowledge):  # noqa: PTH110
        raise InputError(f"there is no file or folder {options.knowledge}")
    return Options(**_given(options, "knowledge", "no_context", "samples"))


def _given(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}
