"""The pages that only an administrator sees."""
