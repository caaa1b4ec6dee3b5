"""`hf:NAME_OR_FOLDER`: an llm that transformers runs on this machine."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from butfor.errors import ButforError, InputError
from butfor.llm.backend import Halt, Llm
from butfor.llm.memory import SMALLER_LLM, check_room, is_out_of_memory, within_memory
from butfor.llm.messages import Ending, Message, Reply, Request, user
from butfor.llm.reasoning import reply_from_text
from butfor.llm.settings import LlmSettings

DEFAULT_BATCH = 8


def check_installed(*more: str) -> None:
    if not all(map(find_spec, ("torch", "transformers", "psutil", *more))):
        raise InputError("a local llm needs more packages: pip install 'butfor[local]'")


def check_folder(name: str) -> None:
    if name.startswith((".", "/", "~")) and not Path(name).expanduser().is_dir():
        raise InputError(f"there is no folder {name}")


def load_pretrained(name: str) -> tuple[Any, Any]:
    """The network, on a GPU if there is one, and its tokenizer. A LoRA adapter is merged in."""
    check_installed()
    check_folder(name)
    folder = Path(name).expanduser()

    import torch
    import transformers

    if not sys.stderr.isatty():
        transformers.utils.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    accelerator = "mps" if torch.backends.mps.is_available() else "cpu"
    device = "cuda" if torch.cuda.is_available() else accelerator
    try:
        with within_memory(f"load hf:{name}", SMALLER_LLM):
            network, tokenizer = _load(str(folder) if folder.is_dir() else name, device)
            network = network.to(device).eval()
    except ButforError:
        raise
    except Exception as error:  # The hub, safetensors and tokenizers each have their own kinds.
        reason = str(error).strip().split("\n")[0]
        raise InputError(f"cannot load hf:{name}: {reason}") from None
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    return network, tokenizer


def _load(name: str, device: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    adapter = Path(name, "adapter_config.json")
    if adapter.is_file():
        check_installed("peft")
        from peft import PeftModel

        base_name = json.loads(adapter.read_bytes())["base_model_name_or_path"]
        if Path(base_name).is_absolute() and not Path(base_name).is_dir():
            raise InputError(f"{adapter} names the llm in {base_name}, which is not there")
        base, tokenizer = _load(base_name, device)
        if Path(name, "tokenizer_config.json").is_file():
            tokenizer = AutoTokenizer.from_pretrained(name)
        return PeftModel.from_pretrained(base, name).merge_and_unload(), tokenizer
    if Path(name).is_dir() and not Path(name, "config.json").is_file():
        began = Path(name, "training.json").is_file()
        why = "its training is unfinished" if began else "it holds neither an llm nor an adapter"
        raise InputError(f"cannot load hf:{name}: {why}")
    check_room(name, device)
    # Most processors are far slower in half precision.
    dtype = torch.float32 if device == "cpu" else "auto"
    network = AutoModelForCausalLM.from_pretrained(name, dtype=dtype)
    return network, AutoTokenizer.from_pretrained(name)


def context_length(network: Any) -> int:
    config = network.config.get_text_config()
    return getattr(config, "max_position_embeddings", None) or sys.maxsize


def end_tokens(network: Any, tokenizer: Any) -> set[int]:
    own = network.generation_config.eos_token_id
    return {tokenizer.eos_token_id, *(own if isinstance(own, list) else [own])} - {None}


def encode_prompt(
    tokenizer: Any, messages: Sequence[Message], template_options: Mapping[str, Any] | None = None
) -> list[int]:
    """The tokens after which a reply begins. Raises `Halt` if the chat template will have none."""
    from jinja2 import TemplateError

    if not tokenizer.chat_template:
        return list(tokenizer(Request(messages).text + "\n")["input_ids"])
    options = {**(template_options or {}), "tokenize": False, "add_generation_prompt": True}
    try:
        text = tokenizer.apply_chat_template(list(messages), **options)
    except TemplateError as error:
        if messages[0]["role"] != "system":
            raise Halt(f"the chat template rejects the prompt: {error}") from None
        # Some templates have no system role.
        joined = [user(Request(messages[:2]).text), *messages[2:]]
        return encode_prompt(tokenizer, joined, template_options)
    # The template has put in the first token already.
    return list(tokenizer(text, add_special_tokens=False)["input_ids"])


def _files(folder: Path) -> dict[str, os.stat_result]:
    """A hidden file, such as a lock, is no part of an llm."""
    return {each.name: each.stat() for each in sorted(folder.glob("[!.]*")) if each.is_file()}


def _sizes(folder: Path) -> dict[str, int]:
    return {name: stat.st_size for name, stat in _files(folder).items()}


class LocalLlm(Llm):
    default_max_tokens = 512

    def __init__(self, settings: LlmSettings) -> None:
        super().__init__(settings)
        self.width = settings.concurrency or DEFAULT_BATCH
        self._network: Any = None
        self._tokenizer: Any = None
        self._sizes: dict[str, int] | None = None
        """Of the files in its folder, on the machine that it was sent from."""

    @cached_property
    def source(self) -> Mapping[str, Any]:
        """A folder that is trained again is another llm."""
        folder = Path(self.settings.parts()[1]).expanduser()
        if not folder.is_dir():
            return {"spec": self.settings.spec}
        stamps = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in _files(folder).items()]
        digest = hashlib.sha256(json.dumps(stamps).encode()).hexdigest()[:16]
        return {"spec": self.settings.spec, "files": digest}

    def packed(self) -> Llm:
        folder = Path(self.settings.parts()[1]).expanduser()
        if not folder.is_dir():
            return LocalLlm(self.settings)
        copy = LocalLlm(replace(self.settings, spec=f"hf:{folder.absolute()}"))
        copy._sizes = _sizes(folder)
        return copy

    def open(self) -> None:
        if self._network is None:
            name = self.settings.parts()[1]
            if self._sizes is not None and self._sizes != _sizes(Path(name)):
                raise InputError(f"{name} is missing or holds other files; copy it to every node")
            self._network, self._tokenizer = load_pretrained(name)

    def close(self) -> None:
        self._network = self._tokenizer = None

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        self.open()
        options = self.settings.extra.get("chat_template_kwargs")
        prompts = [encode_prompt(self._tokenizer, each.messages, options) for each in requests]
        context = context_length(self._network)
        replies: dict[int, Reply] = {}
        groups: dict[tuple[float, int, bool], list[int]] = {}
        for index, (request, prompt) in enumerate(zip(requests, prompts, strict=True)):
            fields = self.fields(request)
            if (room := min(fields["max_tokens"], context - len(prompt))) > 0:
                manner = fields.get("temperature", 1.0), room, "logprobs" in fields
                groups.setdefault(manner, []).append(index)
            else:
                reason = f"the prompt has {len(prompt):,} tokens, and the context {context:,}"
                replies[index] = Reply(ending=Ending.FAILED, reason=reason)
        for manner, indices in groups.items():
            written = self._generate_within_memory([prompts[i] for i in indices], manner)
            replies.update(zip(indices, written, strict=True))
        return [replies[index] for index in range(len(requests))]

    def _generate_within_memory(
        self, prompts: list[list[int]], manner: tuple[float, int, bool]
    ) -> list[Reply]:
        try:
            return self._generate(prompts, *manner)
        except (MemoryError, RuntimeError) as error:
            if not is_out_of_memory(error):
                raise
            if len(prompts) == 1:
                raise Halt("there is too little memory for one prompt") from None
        halves = prompts[: len(prompts) // 2], prompts[len(prompts) // 2 :]
        return [reply for half in halves for reply in self._generate_within_memory(half, manner)]

    def _generate(
        self, prompts: list[list[int]], temperature: float, limit: int, logprobs: bool
    ) -> list[Reply]:
        import torch

        network, tokenizer = self._network, self._tokenizer
        longest, pad = max(map(len, prompts)), tokenizer.pad_token_id
        tokens = [[pad] * (longest - len(prompt)) + prompt for prompt in prompts]
        mask = [[0] * (longest - len(prompt)) + [1] * len(prompt) for prompt in prompts]
        ends = end_tokens(network, tokenizer)
        # Everything is set, or the llm's own generation_config.json would decide.
        sampling: dict[str, Any] = {"do_sample": False}
        sampling |= dict.fromkeys(("temperature", "top_p", "top_k"))
        if temperature:
            sampling = {"do_sample": True, "temperature": temperature, "top_p": 1.0, "top_k": 0}
        extra = self.settings.extra.keys() & {"top_p", "top_k", "min_p", "repetition_penalty"}
        sampling |= {"repetition_penalty": 1.0} | {key: self.settings.extra[key] for key in extra}
        with torch.inference_mode():
            output = network.generate(
                input_ids=torch.tensor(tokens, device=network.device),
                attention_mask=torch.tensor(mask, device=network.device),
                max_new_tokens=limit,
                pad_token_id=pad,
                eos_token_id=sorted(ends),
                output_logits=logprobs,
                return_dict_in_generate=True,
                **sampling,
            )
        replies = []
        for row, written in enumerate(output.sequences[:, longest:].tolist()):
            end = next((place for place, token in enumerate(written) if token in ends), None)
            said = written[:end]
            scored = None
            if logprobs:
                scored = [
                    (tokenizer.decode([token]), logits[row].float().log_softmax(-1)[token].item())
                    for token, logits in zip(said, output.logits, strict=False)
                ]
            reply = Reply(
                ending=Ending.CUT_OFF if end is None else Ending.COMPLETE,
                reason="the reply reached the token limit" if end is None else "",
                prompt_tokens=len(prompts[row]),
                completion_tokens=len(said) + (end is not None),
                logprobs=scored,
            )
            # Special tokens are kept, since for some llms they mark the reasoning.
            replies.append(reply_from_text(tokenizer.decode(said), reply))
        return replies
