"""A workspace folder: its settings, its lock, and the manifest of what has been built."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from joblib import Parallel, cpu_count, delayed
from pydantic import BaseModel, ValidationError
from tqdm import tqdm

from data_tools.errors import InputError, explain
from data_tools.seeding import digest
from data_tools.settings import Settings
from data_tools.store.files import write_text

FORMAT_VERSION = 1
log = logging.getLogger(__name__)

Summariser = Callable[[list[Path]], dict[str, Any]]  # a product's shards -> the figures to keep about it


class Product(BaseModel):
    """The output of one step."""

    settings: dict[str, Any]  # with the step's own format version
    shards: list[str]  # each name is a digest of those settings and of the shard's inputs
    summary: dict[str, Any]


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    settings: Settings = Settings()
    products: dict[str, Product] = {}


@dataclass(frozen=True)
class Job:
    """How to make one shard."""

    inputs: object  # JSON-like; identifies everything but the settings that the shard depends on
    write: Callable[[Path], None]
    size: int = 1  # for the progress bar


@dataclass(frozen=True)
class Plan:
    """A product whose shards are written, but which the manifest may not name yet."""

    product: str
    settings: dict[str, Any]
    shards: list[Path]
    summarise: Summariser


class Workspace:
    def __init__(self, root: Path | str, workers: int | None = None) -> None:
        self.root = Path(root).absolute()
        self.workers = workers or cpu_count()
        self._manifest_path = self.root / "manifest.json"
        self._lock = FileLock(self.root / ".lock", timeout=0)
        self.manifest = self._read_manifest()

    @property
    def settings(self) -> Settings:
        return self.manifest.settings

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the workspace against other processes. May be nested."""
        self.root.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(f"Another f3d command is using {self.root}. Run this one when it has finished.") from None
        try:
            if self._lock.lock_counter == 1:
                self.manifest = self._read_manifest()
            yield
        finally:
            self._lock.release()

    def require_data(self) -> None:
        if "houses" not in self.manifest.products:
            raise InputError(
                f"{self.root} has no data yet. Make some with `f3d generate --rooms N`. "
                "(`f3d import`, for existing datasets, is not in this version.)"
            )

    def remember(self, **changes: object) -> None:
        """Store the settings that aren't None. Products that depend on them become stale."""
        given = {name: value for name, value in changes.items() if value is not None}
        with self.locked():
            self.manifest.settings = Settings.model_validate(self.settings.model_dump() | given)
            self._write_manifest()

    def shards(self, product: str) -> list[Path]:
        return [self.root / "data" / product / name for name in self.manifest.products[product].shards]

    def summary(self, product: str) -> dict[str, Any]:
        return self.manifest.products[product].summary

    def fingerprint(self, *products: str) -> str:
        return digest([self.manifest.products[product].shards for product in products])

    def build(
        self, product: str, settings: dict[str, Any], jobs: Sequence[Job], unit: str, summarise: Summariser
    ) -> Plan:
        """Write the shards that don't exist yet, so that a stopped step resumes. `record` puts them to use."""
        paths = [self.root / "data" / product / f"{digest(settings, job.inputs)}.h5" for job in jobs]
        missing = [(job, path) for job, path in zip(jobs, paths, strict=True) if not path.exists()]
        if missing:
            log.info("%s: %s", product, "out of date, rebuilding" if product in self.manifest.products else "building")
            total = sum(job.size for job in jobs)
            done = total - sum(job.size for job, _ in missing)
            pool = Parallel(min(self.workers, len(missing)), return_as="generator_unordered", batch_size=1)
            with tqdm(desc=product, total=total, initial=done, unit=f" {unit}", smoothing=0.05) as progress:
                for size in pool(delayed(_run)(job, path) for job, path in missing):
                    progress.update(size)
        return Plan(product, settings, paths, summarise)

    def ensure(
        self, product: str, settings: dict[str, Any], jobs: Sequence[Job], unit: str, summarise: Summariser
    ) -> dict[str, Any]:
        """Bring a product up to date, and return its summary."""
        self.record(self.build(product, settings, jobs, unit, summarise))
        return self.summary(product)

    def record(self, *plans: Plan, settings: Settings | None = None) -> None:
        """Switch the manifest to these products together, then delete the shards that they replace."""
        changed = [p for p in plans if p.product not in self.manifest.products or self.shards(p.product) != p.shards]
        for plan in changed:
            names = [path.name for path in plan.shards]
            summary = plan.summarise(plan.shards)
            self.manifest.products[plan.product] = Product(settings=plan.settings, shards=names, summary=summary)
        if changed or settings:
            self.manifest.settings = settings or self.settings
            self._write_manifest()
        for plan in changed:
            for path in set((self.root / "data" / plan.product).glob("*.h5")) - set(plan.shards):
                path.unlink()

    def _read_manifest(self) -> Manifest:
        if not self._manifest_path.exists():
            return Manifest()
        text = self._manifest_path.read_bytes()
        try:
            if (version := _Versioned.model_validate_json(text).format_version) > FORMAT_VERSION:
                raise InputError(f"{self.root} has format version {version}, which needs a newer f3dkit.")
            return Manifest.model_validate_json(text)
        except ValidationError as error:
            raise InputError(f"{self._manifest_path} is not an f3dkit manifest: {explain(error)}") from error

    def _write_manifest(self) -> None:
        write_text(self._manifest_path, self.manifest.model_dump_json(indent=1))


class _Versioned(BaseModel):
    format_version: int


def _run(job: Job, path: Path) -> int:
    job.write(path)
    return job.size
