name: mcp-connect
about: Connect to the MCP server with the drive's credential, and list its tools
measures: [MCP, DOCS-07]
needs: [mcp]
after: [get-in]
steps:
  - name: Open and list
    action: connect_mcp
