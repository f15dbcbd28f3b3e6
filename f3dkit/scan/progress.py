"""Progress bars, on stderr."""

import logging
from collections.abc import Collection, Iterable

from tqdm import tqdm

log = logging.getLogger(__name__)


def progress[T](items: Collection[T], task: str, unit: str = "photos") -> Iterable[T]:
    """Shown where the package's progress messages are, as they are by the command."""
    return tqdm(items, task, unit=f" {unit}", disable=not log.isEnabledFor(logging.INFO))
