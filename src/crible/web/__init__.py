"""The team's door: web pages, REST, and MCP over HTTP."""
