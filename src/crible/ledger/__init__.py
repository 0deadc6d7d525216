"""The lasting record of projects, reports, findings and decisions."""
