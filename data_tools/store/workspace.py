"""A workspace folder: its settings, its lock, and the manifest of what has been built."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from joblib import cpu_count
from pydantic import BaseModel
from tqdm import tqdm

from data_tools.errors import InputError
from data_tools.seeding import digest
from data_tools.settings import Settings
from data_tools.store.disk import claim_disk
from data_tools.store.files import read_versioned, remove_partials, write_text
from data_tools.store.ledger import PRIVATE_FOLDER, Ledger, ledger_of
from data_tools.store.workers import run_calls, run_here

FORMAT_VERSION = 1
# Generated and imported data are separate products, so that neither command disturbs the other's.
MODELS, HOUSES, VIEWS = ("models", "imported-models"), ("houses", "imported-houses"), ("views", "photos")
log = logging.getLogger(__name__)


class Product(BaseModel):
    """The output of one step."""

    settings: dict[str, Any]  # with the step's own format version
    inputs: dict[str, str] = {}  # the fingerprint of each product that it was made from
    shards: list[str]  # each name is a digest of the settings and of that shard's inputs
    summary: dict[str, Any]


class Generation(BaseModel):
    """The choices that the generated models and houses were made with."""

    seed: int = 0
    conventions: dict[str, dict[str, str]] = {}  # the units and axes stated for each catalogue, by its name

    def conventions_of(self, catalog: Path) -> dict[str, str]:
        return self.conventions[catalog.resolve().name]


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    settings: Settings  # these two are required, so that another program's manifest.json is never taken for ours
    products: dict[str, Product]
    generation: Generation | None = None

    def fingerprint(self, *products: str) -> str:
        return digest([self.products[product].shards for product in products if product in self.products])


@dataclass(frozen=True)
class Job:
    """How to make one shard."""

    inputs: object  # JSON-like; identifies everything but the settings that the shard depends on
    write: Callable[[Path], None]
    size: int = 1  # in the plan's unit
    shard_name: str = ""  # of a shard that is carried over, in place of the name that the inputs give


@dataclass(frozen=True)
class Plan:
    """How to make a product."""

    product: str
    settings: dict[str, Any]  # JSON-like; a workspace setting goes under its own name
    inputs: tuple[str, ...]  # products
    jobs: Sequence[Job]
    unit: str  # of the jobs' sizes
    summarise: Callable[[list[Path]], dict[str, Any]]  # the shards -> the figures to keep about them
    kept: Sequence[Path] = ()  # shards that exist already, ahead of those of the jobs
    gpu_workers: int = 0  # for jobs that use this machine's GPU: how many processes may share it
    unit_bytes: float = 0  # about how much disk each unit takes
    size_is_guess: bool = False


class Workspace:
    def __init__(self, root: Path | str, workers: int | None = None) -> None:
        self.root = Path(root).absolute()
        self.workers = workers or cpu_count()
        self._manifest_path = self.root / "manifest.json"
        self._lock = FileLock(self.root / PRIVATE_FOLDER / "workspace.lock", timeout=0)
        self.manifest = self._read_manifest()

    @property
    def settings(self) -> Settings:
        return self.manifest.settings

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the workspace against other processes. May be nested."""
        (self.root / PRIVATE_FOLDER).mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(f"Another f3d command is using {self.root}. Run this one when it has finished.") from None
        try:
            if self._lock.lock_counter == 1:
                self.manifest = self._read_manifest()
                remove_partials(self.root, *self.root.glob("data/*"), *self.root.glob("runs/*"))
            yield
        finally:
            self._lock.release()

    @property
    def has_data(self) -> bool:
        return bool(self.shards(*MODELS, "photos", *HOUSES))

    def require_data(self) -> None:
        if not self.has_data:
            raise InputError(
                f"{self.root} has no data yet. Make some with `f3d generate --rooms N`, "
                "or bring in a dataset with `f3d import`."
            )

    def remember(self, **changes: object) -> None:
        """Store the settings that aren't None. Products that depend on them become stale."""
        with self.locked():
            self.record(settings=self.settings.changed(**changes))

    def shards(self, *products: str) -> list[Path]:
        """Of those products that exist."""
        known = self.manifest.products
        return [self.root / "data" / p / name for p in products if p in known for name in known[p].shards]

    def summary(self, product: str) -> dict[str, Any]:
        return self.manifest.products[product].summary

    def fingerprint(self, *products: str) -> str:
        return self.manifest.fingerprint(*products)

    def is_current(self, name: str) -> bool:
        """Whether a product exists, is whole, and agrees with the settings and with its inputs."""
        if name not in self.manifest.products:
            return False
        product, settings = self.manifest.products[name], self.settings.model_dump(mode="json")
        return (
            all(settings.get(key, value) == value for key, value in product.settings.items())
            and all(self.fingerprint(other) == key for other, key in product.inputs.items())
            and all(self.is_current(other) for other in product.inputs if other in self.manifest.products)
            and all(path.exists() for path in self.shards(name))
        )

    def ensure(self, plan: Plan, settings: Settings | None = None) -> dict[str, Any]:
        """Bring a product up to date, and return its summary."""
        self.build(plan)
        self.record(plan, settings=settings)
        return self.summary(plan.product)

    def missing(self, plan: Plan) -> list[tuple[Job, Path]]:
        planned = zip(plan.jobs, self._paths(plan)[len(plan.kept) :], strict=True)
        return [(job, path) for job, path in planned if not path.exists()]

    def build(self, plan: Plan) -> list[Path]:
        """Write the shards that don't exist yet, so that a stopped step resumes. `record` puts them to use."""
        if missing := self.missing(plan):
            log.info(
                "%s: %s, building", plan.product, "out of date" if plan.product in self.manifest.products else "missing"
            )
            total, to_do = sum(job.size for job in plan.jobs), sum(job.size for job, _ in missing)
            if plan.unit_bytes:
                claim_disk(plan.product, to_do * plan.unit_bytes, self.root, plan.size_is_guess)
            self._ledger.reserve(self._names(path for _, path in missing))
            calls = [partial(_run, job, path) for job, path in missing]
            gpu_workers = min(plan.gpu_workers, self.workers)
            sizes = run_here(calls, gpu_workers) if gpu_workers else run_calls(calls, self.workers)
            with tqdm(None, plan.product, total, initial=total - to_do, unit=f" {plan.unit}", smoothing=0.05) as bar:
                for size in sizes:
                    bar.update(size)
        return self._paths(plan)

    def record(self, *plans: Plan, settings: Settings | None = None, generation: Generation | None = None) -> None:
        """Switch the manifest to these products and settings at once, then delete the shards that they replace."""
        updated = self.manifest.model_copy(deep=True, update={"settings": settings or self.settings})
        updated.generation = generation or updated.generation
        for plan in plans:
            paths, known = self._paths(plan), self.manifest.products.get(plan.product)
            names = [path.name for path in paths]
            updated.products[plan.product] = Product(
                settings=plan.settings,
                inputs={name: updated.fingerprint(name) for name in plan.inputs},
                shards=names,
                summary=known.summary if known and known.shards == names else plan.summarise(paths),
            )
        for plan in plans:
            if updated.products[plan.product] != self.manifest.products.get(plan.product):
                self._ledger.reserve(self._names(self.shards(plan.product)))  # they may be older than the ledger
                write_text(self._untidy_mark(plan), "")
        if updated != self.manifest:
            self.manifest = updated
            self._write_manifest()
        for plan in (plan for plan in plans if self._untidy_mark(plan).exists()):
            written = {name for name in self._ledger.names() if name.startswith(f"data/{plan.product}/")}
            self._ledger.remove(sorted(written - set(self._names(self._paths(plan)))))
            self._untidy_mark(plan).unlink()

    def discard(self, shards: Iterable[Path]) -> None:
        """Delete shards that were built, but are of no use."""
        self._ledger.remove(self._names(shards))

    @property
    def _ledger(self) -> Ledger:
        return ledger_of(self.root)

    def _names(self, paths: Iterable[Path]) -> list[str]:
        return [path.relative_to(self.root).as_posix() for path in paths]

    def _untidy_mark(self, plan: Plan) -> Path:
        """Outlasts a kill. Without it, shards that the manifest doesn't name are a stopped command's, and are kept."""
        return self.root / "data" / plan.product / ".replacing"

    def _paths(self, plan: Plan) -> list[Path]:
        folder = self.root / "data" / plan.product
        names = (job.shard_name or f"{digest(plan.settings, job.inputs)}.h5" for job in plan.jobs)
        return [*plan.kept, *(folder / name for name in names)]

    def _read_manifest(self) -> Manifest:
        exists, empty = self._manifest_path.exists(), Manifest(settings=Settings(), products={})
        return read_versioned(self._manifest_path, Manifest, FORMAT_VERSION) if exists else empty

    def _write_manifest(self) -> None:
        write_text(self._manifest_path, self.manifest.model_dump_json(indent=1))


def batches[T](items: Sequence[T], size: int) -> list[list[T]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def _run(job: Job, path: Path) -> int:
    job.write(path)
    return job.size
