"""The notations that manifests are written in, read safely and with their lines."""
