name: mcp-close
about: Delete the objects made over MCP, and end the session
phase: remove
steps:
  - name: Delete them, newest first
    action: close_mcp
