"""Sets what an llm extracted, worked out and answered against the true model."""
