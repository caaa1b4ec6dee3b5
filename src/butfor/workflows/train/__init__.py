"""Fine-tunes a local llm with LoRA, on lessons made from a set's items."""
