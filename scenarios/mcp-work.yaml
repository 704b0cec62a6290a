name: mcp-work
about: Create, read back and update objects over MCP
measures: [MCP-02, MCP-07, MCP-08, MCP-09, MCP-10, LIM-04]
needs: [mcp]
after: [mcp-connect, api-work]
steps:
  - name: Make one of each kind of thing
    action: work_over_mcp
