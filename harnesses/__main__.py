"""`python -m harnesses` is the `gta-harness` program."""

from harnesses.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
