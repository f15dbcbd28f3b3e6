import numpy as np
import pytest

from f3dkit.evaluation.bootstrap import Houses, estimate, interval, over_seeds

IDS = np.array([f"house-{index:02d}" for index in range(30)])


def test_each_draw_is_the_plain_statistic_of_its_resample():
    rng, houses = np.random.default_rng(0), Houses(IDS)
    own, values, hits = rng.choice(IDS, 90), rng.normal(size=90), rng.random(90) < 0.5
    values[::7] = np.nan
    repeats = np.transpose([houses.count(own[[row]]) for row in range(90)]).astype(int)
    assert (repeats[0] == 1).all() and (houses.count(IDS) == 30).all()
    for draw in (0, 1, 500, 1000):
        resample, ranked = values.repeat(repeats[draw]), hits.repeat(repeats[draw])
        precision = ranked.cumsum() / np.arange(1, len(ranked) + 1)
        area = sum(precision[row:].max() for row in np.flatnonzero(ranked)) / len(ranked)
        assert houses.median(values, own)[draw] == pytest.approx(np.nanmedian(resample))
        assert houses.mean(values, own)[draw] == pytest.approx(np.nanmean(resample))
        assert houses.average_precision(hits, own, own)[draw] == pytest.approx(area)


def test_intervals_respect_houses_and_pairing_finds_a_small_difference():
    rng, houses = np.random.default_rng(1), Houses(IDS)
    of_houses = rng.normal(size=30)
    values, own = of_houses.repeat(50), IDS.repeat(50)
    draws = houses.mean(values, own)
    assert np.ptp(interval(draws)) == pytest.approx(2 * 1.96 * of_houses.std() / 30**0.5, rel=0.1)
    low, high = interval(houses.mean(values + 0.02 + rng.normal(0, 0.05, 1500), own) - draws)
    assert 0 < low < 0.02 < high


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_the_interval_of_a_difference_over_seeds_misses_once_in_twenty(seeds):
    rng, misses = np.random.default_rng(seeds), 0
    for _ in range(1000):
        shared = 10 * rng.normal(size=(seeds, 1)) * np.ones(1001)  # which pairing must remove
        own, theirs = (over_seeds(shared + rng.normal(size=(seeds, 1))) for _ in range(2))
        low, high = interval(own - theirs)
        misses += not low <= 0 <= high
    assert 30 < misses < 70


def test_seeds_add_their_spread_and_nothing_gives_no_figure():
    pooled = over_seeds([np.full(1001, value) for value in (1.0, 2, 6)])
    assert estimate(pooled) == 3 and interval(pooled)[0] < 1.5 and interval(pooled)[1] > 4.5
    empty = Houses(IDS).median(np.array([np.nan]), IDS[:1])
    assert estimate(empty) is None and interval(empty) is None
