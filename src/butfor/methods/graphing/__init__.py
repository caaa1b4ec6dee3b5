"""The parts of `graph-guided`, which a study can put together in other ways."""
