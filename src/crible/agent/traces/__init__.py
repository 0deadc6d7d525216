"""`trace chat`: questions about a trace."""
