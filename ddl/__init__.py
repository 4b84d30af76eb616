"""The built-in AC-15 example: its two schemas, its mapping and its dual run."""
