"""Commands in processes of their own, with the tests' tiny preset. As a module, it is `f3d` for torchrun."""

import multiprocessing
import resource

from click.testing import CliRunner

from data_tools import settings
from f3dkit import cli
from tests.conftest import TINY

_FORKS = multiprocessing.get_context("forkserver")  # so that torch is imported once
_FORKS.set_forkserver_preload(["f3dkit.training.pipeline", "f3dkit.predict.predictor", "f3dkit.evaluation.report"])


def run_apart(arguments, kill_after_s=None, max_file_bytes=resource.RLIM_INFINITY):
    """The exit status and the output, or None if it was killed first. Every step of training is checkpointed."""
    ours, theirs = _FORKS.Pipe()
    process = _FORKS.Process(target=_run, args=(list(map(str, arguments)), max_file_bytes, theirs))
    process.start()
    theirs.close()
    ours.recv()
    result = ours.recv() if ours.poll(kill_after_s) else None
    process.kill()
    process.join()
    return result


def _run(arguments, max_file_bytes, pipe):
    from f3dkit.training import loop

    settings.DATA_PRESETS["demo"], loop.CHECKPOINT_SECONDS = TINY, -1
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))
    pipe.send("started")
    result = CliRunner().invoke(cli.f3d, arguments, catch_exceptions=False)
    pipe.send((result.exit_code, result.output))


if __name__ == "__main__":
    settings.DATA_PRESETS["demo"] = TINY
    cli.main()
