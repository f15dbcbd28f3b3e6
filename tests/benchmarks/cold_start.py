"""Whole commands from a cold start, beside importing what prediction can't do without.

python -m tests.benchmarks.cold_start PHOTO
"""

import tempfile
from functools import partial

import click

from f3dkit.export.formats import SUFFIXES
from tests.benchmarks.timing import command, in_turns, report


@click.command()
@click.argument("photo")
def main(photo):
    with tempfile.TemporaryDirectory() as out:
        work = {
            "f3d --help": ("--help",),
            "f3d status": ("status", "--workspace", out),
            "f3d predict": ("predict", photo, "--out", out),
            "f3d predict, in every format": ("predict", photo, "--out", out, "--formats", ",".join(SUFFIXES)),
        }
        imports = partial(command, program=("-c", "import torch, timm"))
        imports_s, *times = in_turns([imports, *(partial(command, *words) for words in work.values())], rounds=3)
    for name, own_s in zip(work, times, strict=True):
        report(name, own_s, "import torch, timm", imports_s)


if __name__ == "__main__":
    main()
