"""One module per format, each with `read(source, files) -> Manifest`, imported on first use."""
