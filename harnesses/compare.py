"""`python -m harnesses.compare` is `gta-harness compare`."""

import sys

from harnesses.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["compare", *sys.argv[1:]]))
