"""The page of `butfor serve`. Its routes serve that page alone, and may change with it."""
