"""The commands that `scale` and `cold_start` leave out. The importers read the tests' made-up files, few and many.

python -m tests.benchmarks.commands [--count 2 --count 2000]
"""

import json
import tempfile
from pathlib import Path

import click
import trimesh

from tests.benchmarks.timing import command
from tests.data_tools.sources import test_front3d, test_nyuv2, test_omni3d, test_suncg, test_sweethome
from tests.fixtures import obj_text, write_files

MODEL = obj_text(trimesh.creation.torus(0.3, 0.1, 50, 50))
PIECES = 30  # in each house


def suncg(root, count):
    write_files(root, {"metadata/ModelCategoryMapping.csv": test_suncg.CATEGORIES, "object/100/100.obj": MODEL})
    for index in range(count):
        test_suncg.write_house(root, f"h{index}", test_suncg.house(*[test_suncg.node("100")] * PIECES))
    return ("suncg", root)


def front(root, count):
    files = {"model_info.json": [{"model_id": "chair", "super-category": "Chair"}], "chair/raw_model.obj": MODEL}
    write_files(root / "3D-FUTURE-model", files)
    house = json.loads((test_front3d.write_house(root) / "3D-FRONT/house-1.json").read_text())
    house["scene"]["room"][0]["children"] += test_front3d.CHILDREN * (PIECES // 2)
    write_files(root, {f"3D-FRONT/house-{index}.json": house | {"uid": index} for index in range(count)})
    return ("3d-front", root)


def sweethome(root, count):
    for index in range(count):
        pieces = [test_sweethome.piece(f"angle='{index / count}'")] * PIECES
        test_sweethome.write_home(root / f"{index}.sh3d", test_sweethome.WALLS, test_sweethome.ROOM, *pieces)
    return ("sweethome", root)


def omni3d(root, count):
    boxes = [test_omni3d.annotation(index + 1) for index in range(count) for _ in range(10)]
    return ("omni3d", test_omni3d.write_set(root, boxes, count))


def show(work, *words):
    taken, peak_gb = command(*words)
    print(f"{work}: {taken:.1f} s, {peak_gb:.2f} GB", flush=True)


@click.command()
@click.option("--count", "counts", type=int, multiple=True, default=(2, 2000), help="Of houses or photos to import.")
def main(counts):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for write in (suncg, front, sweethome, omni3d):
            for count in counts:
                words = write(root := folder / f"{write.__name__}-{count}", count)
                for again in ("", ", again"):
                    show(f"import {words[0]}, {count}{again}", "import", *words, "--workspace", f"{root}-workspace")
        show("import nyuv2, 2", "import", "nyuv2", test_nyuv2.write_nyu(folder / "nyu"), "--workspace", folder / "n")
        show("recipes", "recipes")
        workspace = ("--workspace", folder / "demo")
        show("demo", "demo", *workspace)
        show("compare, 12 views", "compare", "demo", "lift", *workspace)
        show("reproduce, one recipe after the demo", "reproduce", "--recipe", "factored3d", *workspace)


if __name__ == "__main__":
    main()
