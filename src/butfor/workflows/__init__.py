"""Jobs that are made of the layers below."""
