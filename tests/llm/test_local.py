"""The transformers back end, on a tiny network with random weights."""

import pytest

from butfor.errors import InputError
from butfor.llm.backend import open_llm
from butfor.llm.messages import Ending, Request, system, user
from butfor.llm.settings import LlmSettings

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

WORDS = ["<s>", "</s>", "?", *"abcdefghijklmnopqrstuvwxyz"]
TEMPLATE = (
    "<s> {% for m in messages %}"
    "{% if m.role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"
    "{{ m.content }} {% endfor %}{% if add_generation_prompt %}z{% endif %}"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    folder = tmp_path_factory.mktemp("llm")
    words = Tokenizer(models.WordLevel({word: index for index, word in enumerate(WORDS)}, "?"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    words.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, bos_token="<s>", eos_token="</s>", chat_template=TEMPLATE
    ).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    sizes |= {"num_hidden_layers": 1, "max_position_embeddings": 32, "vocab_size": len(WORDS)}
    config = transformers.LlamaConfig(**sizes, initializer_range=0.5, eos_token_id=1)
    network = transformers.LlamaForCausalLM(config)
    network.generation_config.update(do_sample=True, temperature=5.0)
    network.save_pretrained(folder)
    return folder


def llm_in(folder, **settings):
    return open_llm(LlmSettings(f"hf:{folder}", max_tokens=5, **settings))


def test_a_batch_gives_what_each_prompt_gives_alone(folder):
    llm, requests = llm_in(folder), [Request.of(text) for text in ("a", "b c d e f", "g h")]
    replies = llm.complete(requests)
    assert replies == [llm.complete([request])[0] for request in requests]
    assert [reply.prompt_tokens for reply in replies] == [3, 7, 4]
    for reply in replies:
        assert (reply.ending is Ending.CUT_OFF) == (len(reply.text.split()) == 5)


def test_log_probabilities_are_those_of_one_forward_pass(folder):
    requests = [Request([user(text)], logprobs=True) for text in ("a", "b c d")]
    tokens, logprobs = zip(*llm_in(folder).complete(requests)[0].logprobs, strict=True)
    ids = torch.tensor([[WORDS.index(word) for word in ("<s>", "a", "z", *tokens)]])
    logits = transformers.AutoModelForCausalLM.from_pretrained(folder)(ids).logits[0, 2:-1]
    expected = logits.log_softmax(-1).gather(1, ids[0, 3:, None]).flatten().tolist()
    assert logprobs == pytest.approx(expected, abs=1e-4)


def test_a_temperature_gives_different_samples(folder):
    replies = llm_in(folder, temperature=2).complete([Request.of("a")] * 8)
    assert len({reply.text for reply in replies}) > 1


def test_a_system_message_joins_the_next_where_the_template_has_no_such_role(folder):
    one, other = llm_in(folder).complete([Request([system("a"), user("b")]), Request.of("a b")])
    assert one == other


def test_a_prompt_beyond_the_context_fails_alone(folder):
    long, short = llm_in(folder).complete([Request.of("a " * 40), Request.of("a")])
    assert long.ending is Ending.FAILED and short.ending is not Ending.FAILED


def test_an_adapter_is_applied_and_training_again_changes_the_key(folder, tmp_path):
    peft = pytest.importorskip("peft")
    request, keys = Request([user("a b")], logprobs=True), set()
    for rank in (2, 4):
        config = peft.LoraConfig(r=rank, target_modules=["v_proj"], init_lora_weights=False)
        base = transformers.AutoModelForCausalLM.from_pretrained(folder)
        peft.get_peft_model(base, config).save_pretrained(tmp_path)
        keys.add(llm_in(tmp_path).key(request))
    assert len(keys) == 2
    assert llm_in(tmp_path).complete([request]) != llm_in(folder).complete([request])


def test_a_folder_without_an_llm_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="cannot load"):
        llm_in(tmp_path).open()
    with pytest.raises(InputError, match="no folder"):
        llm_in(tmp_path / "absent").open()
