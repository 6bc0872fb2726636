"""Compiling LaTeX with no package."""

import shutil
import subprocess

import pytest

ODD_LABEL = r"=a_b&c%$#{}~^\input{x}[1]<|>é 中文"


def compiled(folder, *bodies):
    """The log of pdfLaTeX, which must succeed."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on PATH")
    body = "\n\\clearpage\n".join(bodies)
    (folder / "all.tex").write_text(f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\n\\end{{document}}\n")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout
    return done.stdout
