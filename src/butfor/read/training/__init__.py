"""The grammar that the reader learns from. `python -m butfor.read.training` retrains it."""
