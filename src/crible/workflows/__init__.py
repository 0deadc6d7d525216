"""Whole jobs, as the doors ask for them. Each joins the layers below."""
