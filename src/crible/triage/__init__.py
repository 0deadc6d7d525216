"""People's decisions on findings. Nothing else changes a status."""
