"""butfor inside other tools. Each module imports the tool that it serves."""
