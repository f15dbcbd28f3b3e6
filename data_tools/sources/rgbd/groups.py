"""Which photos show one room, judged by their names, so that no room lies in two splits."""

import re
from collections import defaultdict
from itertools import batched, pairwise
from statistics import median_low

MAX_RUN = 50  # photos; numbering without gaps would otherwise put a whole dataset in one split
_GAP = 1.5  # times the usual step from one photo's number to the next


def room_groups(names: list[str]) -> dict[str, str]:
    """Each name's group: its top subfolder, or else the first name in its run of neighbouring numbers."""
    groups, series = {}, defaultdict(list)
    for name in names:
        if "/" in name:
            groups[name] = name.split("/")[0]
        elif match := re.fullmatch(r"(.*?)(\d+(?:\.\d+)?)(\D*)", name):
            series[match[1], match[3]].append((float(match[2]), name))
        else:
            groups[name] = name
    for numbered in series.values():
        for run in _runs(sorted(numbered)):
            groups |= {name: part[0] for part in batched(run, MAX_RUN, strict=False) for name in part}
    return {name: groups[name] for name in names}


def _runs(numbered: list[tuple[float, str]]) -> list[list[str]]:
    """Steps are compared with the usual one, so that every tenth frame of a video, or timestamps, make runs too."""
    steps = [after - before for (before, _), (after, _) in pairwise(numbered)]
    widest_step, runs = _GAP * median_low(steps or [0]), [[numbered[0][1]]]
    for step, (_, name) in zip(steps, numbered[1:], strict=True):
        if step > widest_step:
            runs.append([])
        runs[-1].append(name)
    return runs
