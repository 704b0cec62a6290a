name: tool-choice
about: Let the panel pick MCP tools for tasks in plain language
phase: errors
measures: [MCP-05]
needs: [mcp]
after: [mcp-connect]
steps:
  - name: Ask each model about each task
    action: pick_tools
