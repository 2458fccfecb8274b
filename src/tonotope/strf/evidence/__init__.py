"""The posterior and the evidence of a linear model under one given prior."""

# Pickled estimators name this class by this path.
from tonotope.strf.evidence.posterior import Posterior

__all__ = ["Posterior"]
