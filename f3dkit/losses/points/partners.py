"""The CPU kernels of `search`, for one pair of (3, N) clouds. The inner loops are written so that they vectorise."""

import numpy as np
from numba import njit

TOLERANCE = 0.009  # of a matching's cost, above the least possible
_COST_UNITS = 2**27  # in the longest distance; prices need the remaining bits
_INFINITY = np.int32(2**31 - 1)


@njit(cache=True, nogil=True, fastmath={"contract"})
def nearest(a: np.ndarray, b: np.ndarray, rows: np.ndarray) -> None:
    """At a thousand points, trying every pair is several times quicker than a tree."""
    x, y, z = a[0], a[1], a[2]
    least, found = np.full(len(x), np.inf, a.dtype), np.zeros(len(x), np.int32)
    for j in range(b.shape[1]):
        bx, by, bz, row = b[0, j], b[1, j], b[2, j], np.int32(j)
        for i in range(len(x)):
            square = (x[i] - bx) ** 2 + (y[i] - by) ** 2 + (z[i] - bz) ** 2
            before, earlier = least[i], found[i]
            found[i] = row if square < before else earlier
            least[i] = min(square, before)
    rows[:] = found


@njit(cache=True, nogil=True)
def match(a: np.ndarray, b: np.ndarray, rows: np.ndarray, final_prices: np.ndarray) -> None:
    """Bertsekas's auction, repeated with ever smaller raises until its prices prove the matching good enough.

    Those prices, of b's points, are given as lengths.
    """
    count = a.shape[1]
    rows[:], final_prices[:] = np.arange(count), 0
    reach = 0.0
    for axis in range(3):
        reach += (max(a[axis].max(), b[axis].max()) - np.float64(min(a[axis].min(), b[axis].min()))) ** 2
    if not (reach > 0 and np.isfinite(a.sum() + b.sum() + reach)) or count == 1:
        return
    costs, prices = _costs(a, b, _COST_UNITS / np.sqrt(reach)), np.zeros(count, np.int32)
    least_raise = _COST_UNITS // 32
    while True:
        _auction(costs, prices, least_raise, rows)
        prices -= prices.min()
        cost, bound = 0, -prices.sum()
        for i in range(count):
            cost += costs[i, rows[i]]
            bound += _cheapest(costs[i], prices)
        if cost <= max(float(bound), 0.0) * (1 + TOLERANCE) or least_raise == 1:
            final_prices[:] = prices * (np.sqrt(reach) / _COST_UNITS)
            return
        least_raise = max(least_raise // 4, 1)


@njit(cache=True, fastmath=True)
def _costs(a: np.ndarray, b: np.ndarray, units_per_length: float) -> np.ndarray:
    origin = a[:, :1].copy()
    a, b = ((a - origin) * units_per_length).astype(np.float32), ((b - origin) * units_per_length).astype(np.float32)
    costs, x, y, z = np.empty((a.shape[1], a.shape[1]), np.int32), b[0], b[1], b[2]
    for i in range(len(costs)):
        ax, ay, az, row = a[0, i], a[1, i], a[2, i], costs[i]
        for j in range(len(row)):
            row[j] = np.int32(np.sqrt((x[j] - ax) ** 2 + (y[j] - ay) ** 2 + (z[j] - az) ** 2))
    return costs


@njit(cache=True)
def _auction(costs: np.ndarray, prices: np.ndarray, least_raise: int, rows: np.ndarray) -> None:
    """Each bidder takes its cheapest item, and raises the price until the next cheapest is as good."""
    count = len(costs)
    owners = np.full(count, -1)
    for first in range(count):
        bidder = first
        while bidder >= 0:
            own, item = costs[bidder], np.int32(count)
            best = _cheapest(own, prices)
            for j in range(count):
                item = min(item, np.int32(j) if np.int32(own[j] + prices[j]) == best else _INFINITY)
            price, prices[item] = prices[item], _INFINITY - _COST_UNITS * 2
            prices[item] = price + _cheapest(own, prices) - best + least_raise
            rows[bidder] = item
            bidder, owners[item] = owners[item], bidder


@njit(inline="always")
def _cheapest(costs: np.ndarray, prices: np.ndarray) -> np.int32:
    least = _INFINITY
    for j in range(len(costs)):
        least = min(least, np.int32(costs[j] + prices[j]))
    return least


@njit(cache=True, nogil=True, fastmath={"contract", "nnan", "nsz"})
def cheapest(places: np.ndarray, b: np.ndarray, prices: np.ndarray, least: np.ndarray) -> None:
    x, y, z = places[0], places[1], places[2]
    least[:] = np.inf
    for j in range(b.shape[1]):
        bx, by, bz, price = b[0, j], b[1, j], b[2, j], prices[j]
        for i in range(len(x) if price < np.inf else 0):
            least[i] = min(least[i], np.sqrt((x[i] - bx) ** 2 + (y[i] - by) ** 2 + (z[i] - bz) ** 2) + price)


@njit(cache=True, nogil=True, fastmath={"contract", "nnan", "nsz"})
def shortening(places: np.ndarray, b: np.ndarray, gaps: np.ndarray, saved: np.ndarray) -> None:
    x, y, z = places[0], places[1], places[2]
    saved[:] = 0
    for j in range(b.shape[1]):
        bx, by, bz, gap = b[0, j], b[1, j], b[2, j], gaps[j]
        for i in range(len(x) if gap > 0 else 0):
            saved[i] += gap - min(gap, np.sqrt((x[i] - bx) ** 2 + (y[i] - by) ** 2 + (z[i] - bz) ** 2))
    saved /= b.shape[1]
