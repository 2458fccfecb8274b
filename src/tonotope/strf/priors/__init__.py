"""The priors, and the searches for their hyperparameters."""

# Pickled estimators name this class by this path.
from tonotope.strf.evidence.basis import Basis

__all__ = ["Basis"]
