"""What assistants read: checklists, development standards and prompts."""
