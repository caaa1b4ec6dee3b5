"""An llm writes a story's notation, and all that it writes is checked against the story."""
