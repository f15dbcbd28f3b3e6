"""The `f3d` command. Commands parse, call and print; heavy imports stay inside them."""

import logging
import os
import signal
import sys
from typing import Any

import click

from data_tools.errors import InputError, explain
from f3dkit.cli import data, demo, evaluation, export, imports, measure, predict, scan, status, training
from f3dkit.cli.cold_start import run_briskly


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            raise click.ClickException(
                f"{error.filename}: {explain(error)}" if error.filename else explain(error)
            ) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="f3dkit")
def f3d() -> None:
    """Turn photos of a room into a 3D scene. Start with `f3d demo`.

    Each command first runs the steps that are missing or out of date, and skips what is done.
    """


for _command in (
    demo.demo,
    data.generate,
    imports.import_,
    data.preprocess,
    data.cluster_rotations,
    training.train,
    evaluation.evaluate,
    training.recipes,
    evaluation.compare,
    training.reproduce,
    status.status,
    status.inspect,
    predict.predict,
    scan.scan,
    measure.measure,
    export.export,
):
    f3d.add_command(_command)


def main() -> None:
    for package in ("f3dkit", "data_tools"):
        logging.getLogger(package).addHandler(logging.StreamHandler())
        logging.getLogger(package).setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # unwind, so that workers stop too
    if "TORCHELASTIC_RUN_ID" in os.environ:
        from f3dkit import team

        team.lead(_run_to_success)
    elif sys.argv[1:2] in (["predict"], ["scan"], ["measure"], ["export"]):
        run_briskly(f3d)
    else:
        f3d()


def _run_to_success() -> None:
    try:
        f3d()
    except SystemExit as end:
        if end.code:
            raise
