"""The coding assistants' door: prompts, tools and resources over MCP."""
