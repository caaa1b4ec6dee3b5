"""An llm of a few thousand random weights whose tokens are bytes, and a way to run commands."""

import json
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from types import SimpleNamespace

import pytest

from butfor.cli import main

SMALLEST_REAL = "HuggingFaceTB/SmolLM2-135M-Instruct"

# As in Gemma, a turn ends with a token that is not the tokenizer's own end.
TEMPLATE = (
    "{% for m in messages %}<turn>{{ m.role }}\n{{ m.content }}<end> {% endfor %}"
    "{% if add_generation_prompt %}<turn>assistant\n{% endif %}"
)


def save_tiny_llm(folder, context=4096, template=TEMPLATE):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers

    tokens = ["</s>", "<turn>", "<end>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    bytewise = Tokenizer(models.BPE({token: at for at, token in enumerate(tokens)}, []))
    bytewise.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    bytewise.decoder = decoders.ByteLevel()
    bytewise.add_special_tokens(tokens[:3])
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=bytewise, eos_token="</s>", chat_template=template
    ).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    sizes |= {"num_hidden_layers": 1, "max_position_embeddings": context, "vocab_size": len(tokens)}
    ends = {"bos_token_id": None, "eos_token_id": [0, 2]}
    config = transformers.LlamaConfig(**sizes, **ends, initializer_range=0.3)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    return folder


def smallest_real_llm():
    hub = pytest.importorskip("huggingface_hub")
    try:
        hub.hf_hub_download(SMALLEST_REAL, "model.safetensors")
    except OSError:
        pytest.skip(f"{SMALLEST_REAL} cannot be fetched")
    return SMALLEST_REAL


def command(*arguments):
    out, err = StringIO(), StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return SimpleNamespace(status=stop.value.code, out=out.getvalue(), err=err.getvalue())


def command_json(*arguments):
    done = command(*arguments, "--json")
    assert done.status == 0, done.err
    return json.loads(done.out)


def write_rows(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def read_rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
