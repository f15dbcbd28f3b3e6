"""The pipeline. Each step brings its inputs up to date, then builds what it lacks."""
