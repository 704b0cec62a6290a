name: find-mcp
about: Find the MCP server, and probe both eras of the protocol
phase: read
measures: [MCP, FIND-05, DOCS-07, mcp-server]
needs: [site]
gives: [mcp]
steps:
  - name: Probe each likely address
    action: find_mcp
