"""The three analyses of `tonotope analyse`: from an Experiment to Results."""

from tonotope.analysis.receptive_fields import strf
from tonotope.analysis.tone_responses import tones
from tonotope.analysis.tuning_curves import tuning
from tonotope.results import Results

__all__ = ["Results", "strf", "tones", "tuning"]
