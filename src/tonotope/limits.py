"""The largest inputs that are accepted. book/files.md lists them for users."""

FILE_BYTES = 2_000_000_000
UNITS = 2_000
SPIKES = 200_000_000
TRIALS = 200_000
CONDITIONS = 500
WINDOW_SECONDS = 60  # either side of an onset
BINS = 200_000_000  # in one array of counts
CLIP_BINS = 5_000_000  # over all trials
CLIP_BINS_BY_UNITS = 500_000_000
WEIGHTS = 5_000
SOUND_SAMPLES = 400_000_000
PROBABILITIES = 20_000_000  # in one array of certainty functions
