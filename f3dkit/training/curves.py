"""Figures for TensorBoard. Its own writer works in a thread, where a full disk's error wouldn't reach us at once."""

import time
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter


class Curves:
    def __init__(self, folder: Path, first_step: int) -> None:
        """Hides what a stopped run logged from `first_step` on."""
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / f"events.out.tfevents.{time.time():.6f}"
        self._write(file_version="brain.Event:2")
        self._write(step=first_step, session_log=SessionLog(status=SessionLog.START))

    def add(self, split: str, means: dict[str, float], step: int) -> None:
        values = [Summary.Value(tag=f"{name}/{split}", simple_value=value) for name, value in means.items()]
        self._write(step=step, summary=Summary(value=values))

    def _write(self, **fields: object) -> None:
        with self._path.open("ab") as file:
            RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())
