name: server-cards
about: Look for the MCP server's card and registry entry
phase: read
measures: [FIND-05, mcp-hints]
needs: [site]
steps:
  - name: Look beside each MCP address, then in the registry
    action: find_server_cards
