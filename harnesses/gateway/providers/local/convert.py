"""A safetensors folder of Llama or SmolLM3, rewritten as one quantised GGUF file. It needs no PyTorch."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from harnesses.gateway.providers.local.vocabulary import add_vocabulary
from tasks.errors import InputError

Config = dict[str, Any]

STORED_TYPES = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
BLOCK = 32
ARCHITECTURES = ("llama", "smollm3")
"""SmolLM3 has Llama's tensors, and leaves RoPE out of every fourth layer."""


@dataclass(frozen=True)
class Tensor:
    name: str
    """As GGUF names it."""
    stored: NDArray[Any]
    """Mapped from its file, so that only one tensor is in memory at a time."""


def read_config(path: Path) -> Config:
    """A config.json, refused unless its model can be converted."""
    config: Config = json.loads(path.read_bytes())
    if (architecture := config.get("model_type", "unknown")) not in ARCHITECTURES:
        raise InputError(f"its architecture is {architecture}, and only {' and '.join(ARCHITECTURES)} can be converted")
    # llama.cpp reads neither setting from the file.
    if config.get("use_sliding_window") or any(
        bool(has_rope) != (layer % 4 != 3) for layer, has_rope in enumerate(config.get("no_rope_layers") or ())
    ):
        raise InputError("its sliding window or its choice of layers without RoPE cannot be converted")
    if "quantization_config" in config:
        raise InputError("its weights are already quantised, in a format that cannot be converted")
    if _rope(config)["rope_type"] not in ("default", "llama3"):
        raise InputError(f"its RoPE scaling, {_rope(config)['rope_type']}, cannot be converted")
    return config


def convert(
    folder: Path, target: Path, quantization: str, track: Callable[[list[Tensor]], Iterable[Tensor]] = iter
) -> None:
    config = read_config(folder / "config.json")
    tensors = list(_tensors(folder, config))
    kinds = {tensor.name: gguf.GGMLQuantizationType[_kind(tensor, quantization)] for tensor in tensors}

    writer = gguf.GGUFWriter(None, config["model_type"])
    _add_shape(writer, config)
    add_vocabulary(writer, folder, config["vocab_size"])
    for tensor in tensors:
        shape = gguf.quant_shape_to_byte_shape(tensor.stored.shape, kinds[tensor.name])
        writer.add_tensor_info(tensor.name, shape, np.dtype(np.uint8), math.prod(shape), kinds[tensor.name])
    try:
        writer.write_header_to_file(target)
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for tensor in track(tensors):
            writer.write_tensor_data(gguf.quantize(_values(tensor, config), kinds[tensor.name]))
    finally:
        writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: Config) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
    writer.add_key_length(_head_size(config))
    writer.add_value_length(_head_size(config))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base(_rope(config)["rope_theta"])


def _tensors(folder: Path, config: Config) -> Iterator[Tensor]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    files = sorted(folder.glob("model*.safetensors"))
    if not files:
        raise InputError("it has no model.safetensors")
    for path in files:
        for name, stored in _read_safetensors(path):
            if name.endswith("rotary_emb.inv_freq"):
                continue
            if not (renamed := names.get_name(name, try_suffixes=(".weight", ".bias"))):
                raise InputError(f"its tensor {name} is no part of the llama architecture")
            yield Tensor(renamed, stored)
    if _rope(config)["rope_type"] == "llama3":
        yield Tensor("rope_freqs.weight", _llama3_rope_factors(config))


def _read_safetensors(path: Path) -> Iterator[tuple[str, NDArray[Any]]]:
    """The safetensors package cannot give bfloat16 to NumPy."""
    data = np.memmap(path, mode="r")
    start = 8 + int(data[:8].view("<u8")[0])
    for name, entry in json.loads(bytes(data[8:start])).items():
        if name == "__metadata__":
            continue
        if entry["dtype"] not in STORED_TYPES:
            raise InputError(f"its weights are {entry['dtype']}, and not one of {', '.join(STORED_TYPES)}")
        first, last = entry["data_offsets"]
        yield name, data[start + first : start + last].view(STORED_TYPES[entry["dtype"]]).reshape(entry["shape"])


def _kind(tensor: Tensor, wanted: str) -> str:
    if tensor.stored.ndim == 1:
        return "F32"
    if wanted == "F16" or tensor.stored.shape[-1] % BLOCK:
        return "F16"
    # Every token's probability comes straight from these, so they lose the most from four bits.
    return "Q8_0" if tensor.name in ("token_embd.weight", "output.weight") else wanted


def _values(tensor: Tensor, config: Config) -> NDArray[np.float32]:
    stored = np.asarray(tensor.stored)
    values = (stored.astype(np.uint32) << 16).view(np.float32) if stored.dtype == np.uint16 else stored
    if ".attn_q." in tensor.name or ".attn_k." in tensor.name:
        # Transformers rotates the two halves of a head against each other; llama.cpp rotates neighbours.
        halves = values.reshape(-1, 2, _head_size(config) // 2, *values.shape[1:])
        values = halves.swapaxes(1, 2).reshape(values.shape)
    return values.astype(np.float32, copy=False)


def _head_size(config: Config) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _rope(config: Config) -> Config:
    """Transformers has kept these settings in three different ways."""
    given = config.get("rope_parameters") or config.get("rope_scaling") or {}
    return {"rope_theta": config.get("rope_theta", 10_000), "rope_type": given.get("type", "default"), **given}


def _llama3_rope_factors(config: Config) -> NDArray[np.float32]:
    """What each frequency is divided by: 1 for short waves, `factor` for long ones, and a blend between."""
    rope, size = _rope(config), _head_size(config)
    wavelengths = 2 * np.pi * float(rope["rope_theta"]) ** (np.arange(0, size, 2) / size)
    low, high = rope["low_freq_factor"], rope["high_freq_factor"]
    kept = np.clip((rope["original_max_position_embeddings"] / wavelengths - low) / (high - low), 0, 1)
    return np.asarray(1 / ((1 - kept) / rope["factor"] + kept), dtype=np.float32)
