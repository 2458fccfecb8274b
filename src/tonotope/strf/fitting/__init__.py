"""The searches behind the nonlinear estimators."""
