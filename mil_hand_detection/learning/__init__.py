"""The learners, the model file and the scikit-learn estimators."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mil_hand_detection.learning.estimators import BatchMILBoost, OnlineMILBoost

__all__ = ["BatchMILBoost", "OnlineMILBoost"]


def __getattr__(name: str) -> Any:
    """Import scikit-learn, which is slow to load, only for those who ask for an estimator."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mil_hand_detection.learning import estimators

    return getattr(estimators, name)
