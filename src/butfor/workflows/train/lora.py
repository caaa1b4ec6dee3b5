"""LoRA (Hu et al., 2021), by peft and the transformers trainer. Importing this loads torch."""

from __future__ import annotations

import inspect
import json
import math
import shutil
import time
import warnings
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch.nn.utils.rnn import pad_sequence
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments, set_seed

from butfor.errors import InputError
from butfor.llm.local import load_pretrained
from butfor.llm.memory import SMALLER_LLM, within_memory
from butfor.llm.progress import Progress
from butfor.report.text import counted
from butfor.workflows.train.encoding import Encoded, encode
from butfor.workflows.train.lessons import Lesson, Tell
from butfor.workflows.train.settings import Tuning

_NO_LOSS = -100
_SECONDS_BETWEEN_CHECKPOINTS = 30
_TOKENS_A_PASS = {"cpu": 512}
"""On a processor, more at once adds padding and no speed."""
_TOKENS_A_PASS_ON_A_GPU = 4096
_LARGE = 1e9
"""Parameters. Above this, activations are computed again in place of being kept."""


class Session:
    def __init__(self, base: str, lessons: Sequence[Lesson], tuning: Tuning, tell: Tell) -> None:
        self._base, self._tuning, self._tell = base, tuning, tell
        network, tokenizer = load_pretrained(base)
        self._encoded = encode(lessons, network, tokenizer, tell)
        self.items = len(self._encoded)
        self._pad = tokenizer.pad_token_id
        self._spares_logits = "logits_to_keep" in inspect.signature(network.forward).parameters
        set_seed(tuning.seed)
        config = LoraConfig(
            task_type="CAUSAL_LM",
            r=tuning.rank,
            lora_alpha=2 * tuning.rank,
            target_modules="all-linear",
        )
        # peft warns of what it has put right, and transformers 5 of a name that 4 still needs.
        with warnings.catch_warnings(action="ignore"):
            if network.num_parameters() > _LARGE:
                network.gradient_checkpointing_enable({"use_reentrant": False})
            self._network: Any = get_peft_model(network, config)
        # Or peft would ask the hub about the base at every checkpoint.
        self._network.active_peft_config.base_model_name_or_path = ""

    def run(self, checkpoints: Path) -> list[float]:
        """The loss of each step, those before the last checkpoint included."""
        last, done = _last_checkpoint(checkpoints)
        steps = self._tuning.epochs * math.ceil(self.items / self._tuning.batch_size)
        going_on = f", going on from step {done:,}" if done else ""
        self._tell(
            f"training on {counted(self.items, 'item')} for {counted(steps, 'step')}{going_on}"
        )
        with (
            closing(Progress(steps - done, "steps")) as progress,
            within_memory("train", f"lower --batch-size or --rank, or {SMALLER_LLM}"),
        ):
            trainer = Trainer(
                self._network,
                self._arguments(checkpoints, steps),
                data_collator=self._collate,
                train_dataset=self._encoded,  # type: ignore[arg-type, unused-ignore]
                compute_loss_func=_loss,
                callbacks=[_Watch(progress)],
            )
            trainer.remove_callback(PrinterCallback)
            trainer.train(resume_from_checkpoint=str(last) if last else None)
        return [each["loss"] for each in trainer.state.log_history if "loss" in each]

    def save(self, folder: Path) -> None:
        self._network.active_peft_config.base_model_name_or_path = self._base
        self._network.save_pretrained(folder, save_embedding_layers=False)

    def _arguments(self, checkpoints: Path, steps: int) -> TrainingArguments:
        tuning, device = self._tuning, self._network.device.type
        room = _TOKENS_A_PASS.get(device, _TOKENS_A_PASS_ON_A_GPU)
        fitting = max(1, room // max(len(each.tokens) for each in self._encoded))
        at_once = max(size for size in range(1, fitting + 1) if tuning.batch_size % size == 0)
        arguments = TrainingArguments(
            output_dir=str(checkpoints),
            num_train_epochs=tuning.epochs,
            learning_rate=tuning.learning_rate,
            warmup_steps=steps // 20,
            per_device_train_batch_size=at_once,
            gradient_accumulation_steps=tuning.batch_size // at_once,
            seed=tuning.seed,
            use_cpu=device == "cpu",
            bf16=device == "cuda" and self._network.dtype is torch.bfloat16,
            fp16=device == "cuda" and self._network.dtype is torch.float16,
            dataloader_pin_memory=device == "cuda",
            remove_unused_columns=False,
            label_names=["labels"],
            save_strategy="epoch",
            logging_steps=1,
            logging_nan_inf_filter=False,
            disable_tqdm=True,
            report_to="none",
        )
        # With several GPUs the trainer would multiply the batch, and has no option against it.
        arguments._n_gpu = min(1, arguments.n_gpu)
        return arguments

    def _collate(self, batch: Sequence[Encoded]) -> dict[str, Any]:
        rows = [torch.tensor(each.tokens) for each in batch]
        labels = pad_sequence(rows, batch_first=True, padding_value=_NO_LOSS)
        mask = labels != _NO_LOSS
        inputs: dict[str, Any] = {"input_ids": labels.where(mask, self._pad), "use_cache": False}
        for row, each in zip(labels, batch, strict=True):
            row[: each.given] = _NO_LOSS
        if self._spares_logits:  # Those of a prompt would take most of the memory, for nothing.
            inputs["logits_to_keep"] = labels.shape[1] - min(each.given for each in batch) + 1
        return inputs | {"attention_mask": mask.long(), "labels": labels}


def _loss(outputs: Any, labels: Any, num_items_in_batch: Any) -> Any:
    """Per token of the whole step, however many passes that takes."""
    logits = outputs.logits[:, :-1]
    wanted = labels[:, -logits.shape[1] :]
    learned = wanted != _NO_LOSS
    loss = torch.nn.functional.cross_entropy(
        logits[learned].float(), wanted[learned], reduction="sum"
    )
    return loss / num_items_in_batch


class _Watch(TrainerCallback):
    """Shows progress, has checkpoints written by the clock too, and stops if the loss is lost."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._saved = progress, time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._progress.advance()
        control.should_save |= time.monotonic() - self._saved > _SECONDS_BETWEEN_CHECKPOINTS

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        """The trainer's own pruning goes by the files' times, and warns when they are close."""
        for folder in Path(args.output_dir).glob("checkpoint-*"):
            if folder.name != f"checkpoint-{state.global_step}":
                shutil.rmtree(folder)
        self._saved = time.monotonic()

    def on_log(self, args: Any, state: Any, control: Any, **named: Any) -> None:
        if not math.isfinite(named["logs"].get("loss", 0)):
            raise InputError(
                f"the loss is not finite at step {state.global_step:,}; lower --learning-rate"
            )


def _last_checkpoint(checkpoints: Path) -> tuple[Path | None, int]:
    """With its step. The trainer writes its state last, so one without that was cut short."""
    whole: dict[int, Path] = {}
    for folder in checkpoints.glob("checkpoint-*"):
        try:
            whole[json.loads((folder / "trainer_state.json").read_bytes())["global_step"]] = folder
        except (OSError, ValueError):
            shutil.rmtree(folder)
    step = max(whole, default=0)
    return whole.get(step), step
