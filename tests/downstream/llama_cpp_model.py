"""Has llama.cpp continue a prompt with a real model, on Metal and on the CPU, and compares the two.

Usage: llama_cpp_model.py LLAMA-SIMPLE MODEL.gguf. The model's file is made if it is missing."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

from support import conclude, preloadable

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Long enough for the matrix kernels, which start at nine tokens.
PROMPT = "The capital of Italy is Rome. The capital of Spain is Madrid. The capital of France is"
TOKENS = 16

# llama-simple always starts four threads, which spin for minutes where there are fewer cores.
ONE_CPU_THREAD = """
#define _GNU_SOURCE
#include <dlfcn.h>
void ggml_backend_cpu_set_n_threads(void *backend, int count) {
    ((void (*)(void *, int))dlsym(RTLD_NEXT, __func__))(backend, 1);
}
"""


def download(name):
    return Path(hf_hub_download(MODEL, name))


def read_weights(path):
    """A safetensors file of bfloat16: a header's length, the header as JSON, then the data."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(data[8:start]).items():
        if name != "__metadata__":
            first, last = entry["data_offsets"]
            bits = np.frombuffer(data, "<u2", (last - first) // 2, start + first)
            yield name, (bits.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_vocabulary(writer, config, tokenizer):
    numbers = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(numbers, key=numbers.get))
    writer.add_token_types(
        [kinds.CONTROL if i in special else kinds.NORMAL for i in range(len(numbers))]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def convert(path):
    """llama.cpp's own converter needs PyTorch, which is far larger than this model."""
    config = json.loads(download("config.json").read_bytes())
    draft = path.with_suffix(".part")
    writer = gguf.GGUFWriter(draft, "llama")
    add_shape(writer, config)
    add_vocabulary(writer, config, json.loads(download("tokenizer.json").read_bytes()))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, weight in read_weights(download("model.safetensors")):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # ggml rotates neighbouring rows, where the model has the two halves of each head.
            halves = weight.reshape(-1, 2, head_size // 2, weight.shape[1])
            weight = halves.swapaxes(1, 2).reshape(weight.shape)
        stored = weight.astype(np.float16 if weight.ndim == 2 else np.float32)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    draft.rename(path)


def generate(program, model, metal_devices):
    """Gives the text that follows the prompt, and the log."""
    with preloadable(ONE_CPU_THREAD) as library:
        process = subprocess.run(
            [program, "-m", model, "-n", str(TOKENS), PROMPT],
            env={**os.environ, "GGML_METAL_DEVICES": str(metal_devices), "LD_PRELOAD": library},
            capture_output=True,
            text=True,
        )
    if process.returncode != 0:
        sys.exit(f"{process.stderr[-4000:]}\n{program} ended with status {process.returncode}")
    return process.stdout.removeprefix(PROMPT).removesuffix("\n"), process.stderr


def main(program, model):
    if not Path(model).exists():
        convert(Path(model))
    expected, cpu_log = generate(program, model, 0)
    text, log = generate(program, model, 1)
    return conclude(
        {
            f"the CPU alone says {expected!r}": "Paris" in expected and "MTL0" not in cpu_log,
            "Metal runs every layer": re.search(r"offloaded (\d+)/\1 layers", log),
            f"Metal says the same {TOKENS} tokens: {text!r}": (
                text == expected and f"decoded {TOKENS} tokens" in log
            ),
        }
    )


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
