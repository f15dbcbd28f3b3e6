"""Adding an outside dataset's models, houses and photos to a workspace."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel

from data_tools.errors import InputError
from data_tools.houses import Model
from data_tools.seeding import digest
from data_tools.settings import Settings
from data_tools.sources.items import Item, Listing, Problem, Reading
from data_tools.steps.counts import count_houses, count_models, count_views
from data_tools.store.files import read_notes
from data_tools.store.houses import open_library, read_houses, read_models, write_houses, write_models
from data_tools.store.views import read_encoded_views, write_views
from data_tools.store.workspace import Job, Plan, Workspace, batches

VERSION = 3  # raise it with any change to a reader, so that importing again reads everything anew


@dataclass
class Outcome:
    """Counts by kind: "model", "house" or "photo"."""

    read: dict[str, int] = field(default_factory=dict)
    unchanged: dict[str, int] = field(default_factory=dict)  # the workspace already held these
    problems: list[Problem] = field(default_factory=list)


def _without_paths(keys: tuple[str, ...]) -> tuple[str, ...]:
    """A workspace may be shared, so it knows a user's file only by a digest of its path."""
    return tuple(digest(key) if Path(key).is_absolute() else key for key in keys)


class _Receipt(BaseModel):
    """What a shard notes about each item that it was made from."""

    name: str
    keys: Annotated[tuple[str, ...], AfterValidator(_without_paths)]
    checksum: str
    rows: int
    counted: int  # the rows that users think of as items
    failed: bool
    problems: list[Problem]


@dataclass(frozen=True)
class _Kind:
    name: str
    product: str
    per_shard: int
    typical_bytes: float
    read: Callable[[Path], Iterable[Any]]
    write: Callable[[Path, Sequence[Any], object], None]


_MODELS = _Kind("model", "imported-models", 30, 400e3, read_models, write_models)
_HOUSES = _Kind("house", "imported-houses", 5, 300e3, read_houses, write_houses)
_PHOTOS = _Kind("photo", "photos", 40, 300e3, read_encoded_views, write_views)


def import_dataset(workspace: Workspace, settings: Settings, listing: Listing) -> Outcome:
    """Add what is new, and replace what has changed. The workspace is unchanged if this raises."""
    outcome = Outcome(problems=list(listing.problems))
    with workspace.locked():
        models = _merge(workspace, _MODELS, listing.models, (), count_models, outcome)
        library = tuple(workspace.build(models))
        houses = _merge(workspace, _HOUSES, listing.houses, library, partial(count_houses, library), outcome)
        photos = _merge(workspace, _PHOTOS, listing.photos, (), count_views, outcome)
        outcome.problems = list({(p.kind, p.subject): p for p in outcome.problems[::-1]}.values())[::-1]
        if not any(outcome.read.values()) and not any(outcome.unchanged.values()):
            worst = sorted(outcome.problems, key=lambda problem: not problem.failed)[:3]
            raise InputError("\n".join(["Nothing could be imported.", *map(str, worst)]))
        plans = [plan for plan in (models, houses, photos) if workspace.build(plan)]
        workspace.record(*plans, settings=settings)
    return outcome


def _merge(
    workspace: Workspace,
    kind: _Kind,
    items: Sequence[Item[Any]],
    library: tuple[Path, ...],
    summarise: Callable[[list[Path]], dict[str, Any]],
    outcome: Outcome,
) -> Plan:
    """Read the items that the workspace lacks. An item that can't be read replaces nothing, and is tried again."""
    stored = {path: _receipts(path) for path in workspace.shards(kind.product) if path.exists()}
    held = [receipt for receipts in stored.values() for receipt in receipts if not receipt.failed]
    by_checksum = {receipt.checksum: receipt for receipt in held}
    unique = {digest(VERSION, item.checksum): item for item in items}
    unchanged = [by_checksum[checksum] for checksum in unique if checksum in by_checksum]
    named = _named([item for checksum, item in unique.items() if checksum not in by_checksum], held)

    def plan(jobs: list[Job], kept: Sequence[Path] = ()) -> Plan:
        whole = Plan(kind.product, {"version": VERSION}, (), jobs, f"{kind.name}s", summarise, kept)
        return replace(whole, unit_bytes=kind.typical_bytes, size_is_guess=True)

    jobs = [
        Job([(name, item.checksum) for name, item in batch], partial(_read_items, kind, batch, library), len(batch))
        for batch in batches(named, kind.per_shard)
    ]
    fresh = {path: _receipts(path) for path in workspace.build(plan(jobs))}
    tried = [receipt for receipts in fresh.values() for receipt in receipts]
    outcome.read[kind.name] = sum(receipt.counted for receipt in tried)
    outcome.unchanged[kind.name] = sum(receipt.counted for receipt in unchanged)
    outcome.problems += [problem for receipt in unchanged + tried for problem in receipt.problems]
    useless = [path for path, receipts in fresh.items() if all(receipt.failed for receipt in receipts)]
    workspace.discard(useless)

    replaced = {key for receipt in tried if not receipt.failed for key in receipt.keys}
    kept, trimmed = [path for path in fresh if path not in useless], []
    for path, receipts in reversed(stored.items()):
        stays = [not receipt.failed and replaced.isdisjoint(receipt.keys) for receipt in receipts]
        if stays == [not receipt.failed for receipt in receipts]:
            kept.insert(0, path)
        elif any(stays):
            trimmed.append(Job([path.name, stays], partial(_copy_some, kind, path, stays)))
    return plan(trimmed, list(dict.fromkeys(kept)))


def _named(items: Sequence[Item[Any]], held: Sequence[_Receipt]) -> list[tuple[str, Item[Any]]]:
    """Names that are safe in any file system, and unique but for the items that they replace."""
    owners, named = {receipt.name.casefold(): receipt.keys for receipt in held}, []
    for item in items:
        name = re.sub(r"[^\w.+-]", "_", item.name).lstrip(".")[:60]
        keys = _without_paths(item.keys)
        if not name or set(owners.get(name.casefold(), keys)).isdisjoint(keys):
            name = f"{name}-{digest(item.keys)[:8]}"
        owners[name.casefold()] = keys
        named.append((name, item))
    return named


def _receipts(path: Path) -> list[_Receipt]:
    return [_Receipt.model_validate(note) for note in read_notes(path)]


def _read_items(kind: _Kind, named: list[tuple[str, Item[Any]]], library: tuple[Path, ...], path: Path) -> None:
    rows, receipts = [], []
    for name, item in named:
        reading, found = Reading(name, open_library(library)), None
        with reading.skipping(kind.name, item.subject):
            found = item.read(reading)
        rows += found or []
        receipt = _Receipt(
            name=name,
            keys=item.keys,
            checksum=digest(VERSION, item.checksum),
            rows=len(found or []),
            counted=sum(not (isinstance(row, Model) and row.info.auxiliary) for row in found or []),
            failed=found is None,
            problems=reading.problems,
        )
        receipts.append(receipt.model_dump())
    kind.write(path, rows, receipts)


def _copy_some(kind: _Kind, source: Path, stays: list[bool], path: Path) -> None:
    stored, rows, receipts = iter(kind.read(source)), [], []
    for receipt, keep in zip(_receipts(source), stays, strict=True):
        own = list(islice(stored, receipt.rows))
        if keep:
            rows += own
            receipts.append(receipt.model_dump())
    kind.write(path, rows, receipts)
