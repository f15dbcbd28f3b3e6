import json
import os
import shutil
import subprocess

import pytest

from f3dkit.export.viewer_modules import VIEWER_FOLDER
from tests.f3dkit.page import browsers


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not found and not os.environ.get("F3D_TEST_TOOLS"):
        pytest.skip(f"needs {names[0]}")
    return found or names[0]


@pytest.fixture(scope="module")
def _one_chromium():
    with browsers.chromium(program("chromium", "chromium-browser")) as browser:
        yield browser


@pytest.fixture
def chromium(_one_chromium):
    yield _one_chromium
    _one_chromium.check()


@pytest.fixture
def firefox(tmp_path_factory):
    program("Xvfb")
    with browsers.firefox(program("firefox-esr"), tmp_path_factory.mktemp("firefox")) as browser:
        yield browser
        browser.check()


@pytest.fixture
def node():
    """Runs an expression of one of the viewer's modules, `it`, and of some JSON, `given`."""

    def run(module, expression, given):
        script = f"""import * as it from {json.dumps((VIEWER_FOLDER / module).as_uri())};
            import {{ readFileSync }} from "node:fs";
            const given = JSON.parse(readFileSync(0));
            console.log(JSON.stringify({expression}));"""
        command = [program("node"), "--input-type=module", "--eval", script]
        return json.loads(subprocess.check_output(command, input=json.dumps(given).encode()))

    return run
