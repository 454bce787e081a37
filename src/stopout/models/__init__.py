"""Risk models: how they are learned, stored and applied to features."""
