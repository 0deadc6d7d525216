"""Rule packs: their format, their loader and the built-in ones."""
