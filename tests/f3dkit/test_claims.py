"""The verdicts, on simulated experiments whose true effects are known."""

import numpy as np
import pytest

from f3dkit.evaluation import columns
from f3dkit.recipes import builtin_recipes
from f3dkit.reproduction.claims import claims_table, verdict
from f3dkit.reproduction.effects import paired_effect
from f3dkit.reproduction.published import published_difference

HOUSES = 40
REPEATS = np.r_[np.ones((1, HOUSES)), np.random.default_rng(0).multinomial(HOUSES, [1 / HOUSES] * HOUSES, 200)]
FIGURES = (columns.SHAPE, columns.ROTATION, columns.TRANSLATION, columns.SCALE)


def simulated(rng, seeds, training=1.0, house=1.0, both=1.0):
    """(seeds, 1 + resamples) draws of a mean whose true value is 0, with each source of noise of the given size."""
    of_houses = house * rng.normal(size=HOUSES) + both * rng.normal(size=(seeds, HOUSES))
    return training * rng.normal(size=(seeds, 1)) + of_houses @ REPEATS.T / HOUSES**0.5


def verdicts(draws):
    return [row[-1] for row in claims_table(draws, HOUSES).rows]


@pytest.mark.parametrize("seeds", [2, 3, 5])
@pytest.mark.parametrize(("noise", "least"), [((1, 0, 0), 0.03), ((0, 1, 0), 0.03), ((0, 0, 1), 0), ((1, 1, 1), 0)])
def test_one_claim_with_no_effect_gets_a_verdict_once_in_twenty_at_most(seeds, noise, least):
    rng = np.random.default_rng(seeds)
    effects = [paired_effect(simulated(rng, seeds, *noise), HOUSES, claims=1) for _ in range(800)]
    assert least <= np.mean([not own.low <= 0 <= own.high for own in effects]) < 0.07  # 5%, with 2.6 of its deviations


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_a_whole_table_with_no_effect_has_a_verdict_once_in_twenty_at_most(seeds):
    rng, rows = np.random.default_rng(seeds), [name for name in builtin_recipes() if name.startswith(("cue", "oracle"))]

    def row():
        draws = {column.key: simulated(rng, seeds, 1, 0.1, 0.1) for column in FIGURES}
        return [{"objects": {key: own[seed] for key, own in draws.items()}} for seed in range(seeds)]

    tables = [verdicts({name: row() for name in rows}) for _ in range(80)]
    assert len(tables[0]) == 28 and sum(bool({"held", "failed"} & set(table)) for table in tables) <= 6


@pytest.mark.parametrize("seeds", [3, 5])
def test_an_effect_of_the_smallest_detectable_size_is_found_four_times_in_five(seeds):
    rng = np.random.default_rng(seeds)
    effects = [paired_effect(simulated(rng, seeds, 1, 3, 0), HOUSES, claims=10) for _ in range(400)]
    size = np.mean([own.smallest_detectable for own in effects])
    assert np.mean([own.low + size > 0 for own in effects]) == pytest.approx(0.8, abs=0.07)


@pytest.mark.parametrize(
    ("noise", "gain", "seeds", "expected"),
    [
        (0.001, 0, 3, "within noise"),
        (0.1, 0, 3, "not tested"),
        (0.001, 0.05, 3, "held"),
        (0.001, -0.05, 3, "failed"),
        (0.001, 0.05, 1, "held (one seed)"),
        (0.1, 0, 1, "not tested"),
    ],
)
def test_a_claim_is_not_tested_where_the_published_effect_would_be_missed(noise, gain, seeds, expected):
    rng = np.random.default_rng(0)
    draws = {
        name: [{"objects": {columns.SHAPE.key: own + shift}} for own in noise * simulated(rng, seeds)]
        for name, shift in (("cue-control", 0), ("cue-normal", gain))
    }
    assert verdicts(draws) == [expected] and claims_table(draws, HOUSES).rows[0][-2] == "+0.130"
    assert not claims_table(draws, houses=1).rows


def test_a_verdict_needs_the_whole_interval_on_one_side():
    cases = [(-2, -1, -1), (-2, -1, 1), (1, 2, 1), (-1, 2, 1), (0, 0, 1)]
    assert [verdict(*case) for case in cases] == ["held", "failed", "held", "within noise", "within noise"]


def test_published_differences_are_in_the_figures_own_units():
    assert published_difference("objects", columns.ROTATION_PASS, "pose-emd", "pose-chamfer") == pytest.approx(0.069)
    assert published_difference("rotation", columns.ROTATION, "cue-normal", "factored3d") == pytest.approx(-0.61)
