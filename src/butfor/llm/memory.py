"""Says in words when a local llm does not fit in memory."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from butfor.errors import LimitError

SMALLER_LLM = "choose a smaller llm, or a machine with more memory"

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_OUT_OF_MEMORY = ("out of memory", "can't allocate memory", "cannot allocate memory")


def check_room(name: str, device: str) -> None:
    """Refuse before the weights are fetched: Linux would end the process without a word."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    if getattr(config, "quantization_config", None):
        return
    dtype = torch.float32 if device == "cpu" else config.dtype or torch.float32
    with torch.device("meta"):
        network = AutoModelForCausalLM.from_config(config)  # type: ignore[no-untyped-call]
    parameters = network.num_parameters()
    needed, free = parameters * dtype.itemsize, _free_bytes(device)
    if needed > free:
        raise LimitError(
            f"hf:{name} is too large for {'the GPU' if device == 'cuda' else 'memory'}: its "
            f"{parameters / 1e9:,.1f} billion parameters need {needed / 1e9:,.1f} GB, and "
            f"{free / 1e9:,.1f} GB are free; {SMALLER_LLM}"
        )


@contextmanager
def within_memory(task: str, advice: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError, OSError) as error:
        if not is_out_of_memory(error):
            raise
        raise LimitError(f"there is too little memory to {task}; {advice}") from None


def is_out_of_memory(error: BaseException) -> bool:
    """Only on CUDA has torch a class of error for it."""
    return isinstance(error, MemoryError) or any(s in str(error).lower() for s in _OUT_OF_MEMORY)


def _free_bytes(device: str) -> int:
    import psutil  # type: ignore[import-untyped, unused-ignore]
    import torch

    if device == "cuda":
        torch.cuda.empty_cache()
        return int(torch.cuda.mem_get_info()[0])
    limits = [int(psutil.virtual_memory().available + psutil.swap_memory().free)]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits)
