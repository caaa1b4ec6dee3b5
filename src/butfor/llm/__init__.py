"""Conversations with language models, the back ends that answer them, and the reply store."""
