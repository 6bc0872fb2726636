"""The process that holds llama.cpp. It reads its settings as a line of JSON, and prints its address."""

import ctypes
import json
import os
import sys
import threading


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    watcher = threading.Thread(target=_exit_with_parent, daemon=True)
    watcher.start()

    for library in settings["kernels"]:
        ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
    import xllamacpp

    # llama.cpp logs to both streams, and the parent must find only the address on this one.
    with os.fdopen(os.dup(1), "w") as parent:
        os.dup2(2, 1)
        params = xllamacpp.CommonParams()
        params.model.path = settings["path"]
        params.hostnames = ["127.0.0.1"]
        params.port = 0
        params.api_keys = [settings["key"]]
        params.ui = params.endpoint_slots = params.warmup = params.prefill_assistant = False
        params.n_parallel = settings["slots"]
        params.n_ctx = settings["slots"] * settings["context_window"]
        if not settings["flash_attention"] and sys.platform != "darwin":  # There it runs on the GPU.
            params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
        if settings["slots"] > 1:
            # Every prompt is then set aside. Otherwise a call with a similar start overwrites that of a waiting trial.
            params.slot_prompt_similarity = 0
        params.cache_ram_mib = settings["cache_mib"]
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings["threads"]
        if settings["draft"]:
            # Agents copy much from their prompts. A CPU is quickest on a multiple of 4 tokens: 3 drafted and 1 known.
            params.speculative.types = [xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_MOD]
            drafts = params.speculative.ngram_mod
            drafts.n_match, drafts.n_min, drafts.n_max = 3, 3, 3
        params.verbosity = 1
        try:
            server = xllamacpp.Server(params)
        except RuntimeError:
            # llama.cpp logs the cause from a thread of its own, and a traceback could land in the middle of that line.
            sys.exit(1)
        print(server.listening_address, file=parent)
    watcher.join()


def _exit_with_parent() -> None:
    """The system closes the parent's end of the pipe however the parent dies."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    main()
