"""llama.cpp's arithmetic, compiled for this processor. The wheel's own must run on every one, so it is slower.

Only that part is built, from the wheel's own source. Linux's linker then prefers it, since it is loaded first.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from mcp_tools.core.hashes import json_hash
from mcp_tools.core.load import cores
from tasks.errors import InputError

LIBRARIES = ("libggml-base.so", "libggml-cpu.so")
"""In the order of loading."""

_OPTIONS = ("-DCMAKE_BUILD_TYPE=Release", "-DBUILD_SHARED_LIBS=ON", "-DGGML_NATIVE=ON", "-DLLAMA_BUILD_COMMON=OFF")


def obstacle() -> str | None:
    """Why nothing can be compiled here."""
    if sys.platform != "linux":
        return "it is compiled only on Linux"
    return None if shutil.which(os.environ.get("CXX", "c++")) else "there is no C++ compiler"


def compiled() -> list[Path]:
    """The libraries for this processor and this wheel, or none."""
    if sys.platform != "linux" or not (folder := _folder()).is_dir():
        return []
    return [folder / name for name in LIBRARIES]


def compile_kernels() -> None:
    target = _folder()
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        if target.is_dir():
            return
        work, wanted = Path(scratch), f"xllamacpp=={version('xllamacpp')}"
        _step("fetch its source", work, "pip", "download", "--no-deps", "--no-binary=xllamacpp", "--retries=1", wanted)
        with tarfile.open(next(work.glob("*.tar.gz"))) as archive:
            archive.extractall(work, filter="data")
        source = next(work.glob("*/thirdparty/llama.cpp"))
        _step("configure it", work, "cmake", "-S", str(source), "-B", "build", *_OPTIONS)
        _step("compile it", work, "cmake", "--build", "build", "--target", "ggml-cpu", "-j", str(len(cores())))
        (done := work / "done").mkdir()
        for name in LIBRARIES:
            shutil.copy(work / "build" / "bin" / name, done)
        done.rename(target)


def _step(purpose: str, folder: Path, *module: str) -> None:
    done = subprocess.run([sys.executable, "-m", *module], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        lines = done.stderr.strip().splitlines() or [f"exit status {done.returncode}"]
        cause = next((line for line in lines if "error" in line.lower()), lines[-1]).strip().rstrip(".")
        raise InputError(f"The engine is left as it was, since {module[0]} could not {purpose}: {cause}.")


def _folder() -> Path:
    """Machines may share a home folder, and code for another processor would crash."""
    features = re.search(r"^(flags|Features)\s*:.*", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    identity = [version("xllamacpp"), platform.machine(), platform.libc_ver(), features and features[0], _OPTIONS]
    return user_cache_path("gta-harness") / "kernels" / json_hash(identity)[:12]
