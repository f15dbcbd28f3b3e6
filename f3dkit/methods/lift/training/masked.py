"""Averages over the labels that are known."""

import torch
from torch import Tensor


def known_error(predicted: Tensor, truth: Tensor) -> Tensor:
    """Zero where the truth isn't finite."""
    return torch.where(truth.isfinite(), predicted - truth.nan_to_num(0, 0, 0), 0)


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)


def spread_loss(log_spread: Tensor, error: Tensor, weights: Tensor) -> Tensor:
    """Laplace's negative log-likelihood. It teaches the spread alone."""
    return weighted_mean(error.detach().abs() / log_spread.exp() + log_spread, weights)
