"""Part I: from voltage traces to the tone that was played."""

from tonotope.decoding.bayes import BayesDecoder, tone_posterior
from tonotope.decoding.features import (
    FourierPeaks,
    RawTrace,
    RunningAverage,
    SpikeCounts,
    SpikeLatency,
)
from tonotope.decoding.layered import LayeredSVM, weighted_guess
from tonotope.decoding.scores import binomial_interval, group_tones, octave_error
from tonotope.decoding.simulator import (
    FREQUENCIES,
    LEVELS,
    SAMPLE_RATE,
    STRAY_SPIKES,
    Penetration,
    Simulator,
    random_tones,
)
from tonotope.decoding.thresholds import AreaMeasures, area_measures
from tonotope.decoding.traces import (
    cut_epochs,
    detect_spikes,
    find_triggers,
    mark_spikes,
    match_trials,
)
from tonotope.decoding.tuning import (
    CharacteristicFrequency,
    ResponseArea,
    characteristic_frequency,
    group_levels,
    response_area,
)

__all__ = [
    "FREQUENCIES",
    "LEVELS",
    "SAMPLE_RATE",
    "STRAY_SPIKES",
    "AreaMeasures",
    "BayesDecoder",
    "CharacteristicFrequency",
    "FourierPeaks",
    "LayeredSVM",
    "Penetration",
    "RawTrace",
    "ResponseArea",
    "RunningAverage",
    "Simulator",
    "SpikeCounts",
    "SpikeLatency",
    "area_measures",
    "binomial_interval",
    "characteristic_frequency",
    "cut_epochs",
    "detect_spikes",
    "find_triggers",
    "group_levels",
    "group_tones",
    "mark_spikes",
    "match_trials",
    "octave_error",
    "random_tones",
    "response_area",
    "tone_posterior",
    "weighted_guess",
]
