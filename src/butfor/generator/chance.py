"""Streams of random numbers, each named by what it is for."""

from hashlib import blake2b
from random import Random


def digest(*parts: object) -> str:
    """Sixteen hex digits that depend on the parts alone, in any process."""
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def stream(*parts: object) -> Random:
    """Hashing the parts, where adding them would not, keeps neighbouring seeds unrelated."""
    return Random(int(digest(*parts), 16))
