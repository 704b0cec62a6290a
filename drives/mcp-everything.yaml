# The MCP reference server: npx @modelcontextprotocol/server-everything streamableHttp
name: MCP Everything
target: http://127.0.0.1:3001
allow: [write, load]
