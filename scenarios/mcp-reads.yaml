name: mcp-reads
about: Call the read-only tools, and check that they change nothing
measures: [MCP-02, MCP-07, MCP-08, MCP-09, MCP-10]
needs: [mcp]
after: [mcp-work]
alone: true
steps:
  - name: Read the account before and after each tool
    action: call_mcp_reads
