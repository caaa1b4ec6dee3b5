"""Ways to get an answer to a problem. A file that defines `METHOD` is a method of that name."""
