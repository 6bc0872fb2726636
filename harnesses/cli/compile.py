"""`compile`: build the local models' engine for this processor, once."""

from argparse import Namespace

from harnesses.gateway.providers.local import kernels
from harnesses.gateway.providers.local.server import check_installed


def run(arguments: Namespace) -> int:
    check_installed("compile")
    if not kernels.compiled():
        if obstacle := kernels.obstacle():
            print(f"Local models run on their engine as it was installed, since {obstacle}.")
            return 0
        print("Compiling the local models' engine for this processor, once. That takes about a minute.", flush=True)
        kernels.compile_kernels()
    print("The local models' engine is compiled for this processor.")
    return 0
