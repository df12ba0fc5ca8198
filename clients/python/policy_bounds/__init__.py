"""Bounds on a new policy's value, from logged decisions that hidden factors may have influenced.

The `policy-bounds` command does all the work. It must be on the PATH, or named by POLICY_BOUNDS.
"""

import warnings

from ._command import InputError, run
from ._results import Evaluation, Improvement

__all__ = ["evaluate", "improve", "Evaluation", "Improvement", "InputError", "PolicyBoundsWarning"]


class PolicyBoundsWarning(UserWarning):
    """Something that could change what you conclude from a result."""


def evaluate(data=None, *, report=True, details=False, **options):
    """Bound each policy's value, and compare it with the baseline.

    data: a data frame, or the path of a file. Named levels of the index count as columns.
    report: whether to make the report, or a path at which to save it too.
    details: whether to return each episode's or state's bounds.
    options: those of `policy-bounds evaluate`, with _ for -. None leaves one out, and a list or array repeats it.
    """
    return _warned(Evaluation(**run("evaluate", data, options, report, details)))


def improve(data=None, *, report=True, **options):
    """Learn a policy whose gain survives hidden bias of strength `gamma`. Arguments are as for `evaluate`."""
    improvement = Improvement(**run("improve", data, options, report, False))
    _warned(improvement.evaluation)
    return improvement


def _warned(evaluation):
    for text in evaluation.warnings:
        warnings.warn(text, PolicyBoundsWarning, stacklevel=3)
    return evaluation
