"""A Llama checkpoint with random weights, small enough to make, convert and load in a second."""

import json

CHAT_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
SPECIAL = ["<|im_start|>", "<|im_end|>"]
CORPUS = ["The total of 12345 and 678 isn't 9, she'll say.\n\nNaïve cafés charge $16.80 for the tea!"] * 3


def make_tokenizer(kind):
    from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

    from harnesses.gateway.providers.local.vocabulary import LLAMA_3_SPLIT

    if kind == "llama-2":
        tokenizer = Tokenizer(models.BPE(byte_fallback=True))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        single_bytes = [f"<0x{byte:02X}>" for byte in range(256)]
        tokenizer.train_from_iterator(CORPUS, trainers.BpeTrainer(special_tokens=SPECIAL + single_bytes))
        saved = json.loads(tokenizer.to_str())
        saved["added_tokens"] = saved["added_tokens"][: len(SPECIAL)]
        tokenizer = Tokenizer.from_str(json.dumps({**saved, "pre_tokenizer": None}))
        tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
        return tokenizer
    bytewise = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=kind != "llama-3")
    tokenizer = Tokenizer(models.BPE())
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.pre_tokenizer = {
        "gpt-2": bytewise,
        "smollm": pre_tokenizers.Sequence([pre_tokenizers.Digits(individual_digits=True), bytewise]),
        "llama-3": pre_tokenizers.Sequence([pre_tokenizers.Split(Regex(LLAMA_3_SPLIT), "isolated"), bytewise]),
        "unknown": pre_tokenizers.Sequence([pre_tokenizers.Punctuation(), bytewise]),
    }[kind]
    trainer = trainers.BpeTrainer(special_tokens=SPECIAL, initial_alphabet=pre_tokenizers.ByteLevel.alphabet())
    tokenizer.train_from_iterator(CORPUS, trainer)
    return tokenizer


def tiny_llama(folder, tokenizer="smollm", template=CHAT_TEMPLATE, dtype="bfloat16", **config):
    """Saves it in `folder`, in several shards, and returns the Transformers model and the tokenizer."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    tokenizer = make_tokenizer(tokenizer)
    shape = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 4}
    shape |= {"num_key_value_heads": 2, "initializer_range": 0.2, "bos_token_id": 0, "eos_token_id": 1}
    torch.manual_seed(0)
    shape |= {"model_type": "llama", "vocab_size": tokenizer.get_vocab_size() + 3}
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(**shape | config))
    model.to(getattr(torch, dtype)).save_pretrained(folder, max_shard_size="100KB")
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text(json.dumps({"chat_template": template, "eos_token": SPECIAL[1]}))
    return AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32), tokenizer
