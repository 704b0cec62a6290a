name: mcp-errors
about: Send the MCP server bad input, an unknown tool and a call without a credential
phase: errors
measures: [MCP-06, MCP-10, ERR-02]
needs: [mcp]
after: [mcp-reads]
steps:
  - name: Check after each that the connection lives on
    action: provoke_mcp_errors
