"""Saying how much disk a step will take, before it starts."""

import logging
import shutil
from pathlib import Path

from tqdm import tqdm

from data_tools.errors import InputError

log = logging.getLogger(__name__)


def claim_disk(step: str, needed_bytes: float, folder: Path, is_guess: bool = False) -> None:
    """Refuses a step that can't fit, unless its size is only a guess."""
    free_bytes = shutil.disk_usage(folder).free
    message = f"{step}: needs about {size_text(needed_bytes)} of disk, and {size_text(free_bytes)} is free"
    if needed_bytes > free_bytes and not is_guess:
        raise InputError(f"{message} in {folder}. Make room and repeat the command; finished work is kept.")
    log.info(message)


def size_text(size_bytes: float) -> str:
    return tqdm.format_sizeof(size_bytes, "B")
