"""A Hugging Face tokenizer, written as GGUF metadata."""

import json
import re
from pathlib import Path
from typing import Any

import gguf

from tasks.errors import InputError

LLAMA_3_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# llama.cpp knows each way of splitting text by a name. A wrong name would load, and quietly lower every score.
SPLITTERS = {
    ("ByteLevel",): "gpt-2",
    ("Digits", "ByteLevel"): "smollm",
    (LLAMA_3_SPLIT, "ByteLevel"): "llama-bpe",
}


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    model = tokenizer["model"]
    sentence_piece = model["type"] == "BPE" and model.get("byte_fallback", False)
    splitter = "default" if sentence_piece else SPLITTERS.get(_splitting_steps(tokenizer))
    if model["type"] != "BPE" or splitter is None:
        raise InputError(
            "its tokenizer is not of a kind that can be converted (GPT-2's, SmolLM's, Llama 2's or Llama 3's)"
        )

    entries = {
        index: (token, gguf.TokenType.BYTE if sentence_piece and _is_byte(token) else gguf.TokenType.NORMAL)
        for token, index in model["vocab"].items()
    }
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        entries[added["id"]] = (added["content"], kind)
    tokens, kinds = zip(*(entries.get(i, (f"[PAD{i}]", gguf.TokenType.UNUSED)) for i in range(size)), strict=True)

    special = gguf.SpecialVocab(folder, load_merges=not sentence_piece, n_vocab=size)
    if not special.chat_template:
        raise InputError("it has no chat template, so it is probably a base model and not an instruction-tuned one")
    writer.add_tokenizer_model("llama" if sentence_piece else "gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    if sentence_piece:
        writer.add_token_scores(_scores(tokens, model["merges"]))
    special.add_to_gguf(writer, quiet=True)


def _splitting_steps(tokenizer: dict[str, Any]) -> tuple[str, ...]:
    splitter = tokenizer.get("pre_tokenizer") or {"pretokenizers": []}
    return tuple(
        step.get("pattern", {}).get("Regex", step["type"]) for step in splitter.get("pretokenizers", [splitter])
    )


def _is_byte(token: str) -> bool:
    return re.fullmatch("<0x[0-9A-F]{2}>", token) is not None


def _scores(tokens: tuple[str, ...], merges: list[str] | list[list[str]]) -> list[float]:
    """llama.cpp merges a SentencePiece vocabulary by score, where tokenizer.json merges by rank."""
    ranks: dict[str, int] = {}
    for rank, merge in enumerate(merges):
        ranks.setdefault("".join(merge.split(" ") if isinstance(merge, str) else merge), rank)
    return [-float(ranks.get(token, len(merges))) for token in tokens]
