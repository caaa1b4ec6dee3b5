"""An llm of a few thousand random weights whose tokens are bytes."""

import pytest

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
