"""The parts of the `hcr` methods, which judge actual causes as people do."""
