# A FastMCP server behind its own OAuth, with dynamic client registration.
name: FastMCP
target: http://127.0.0.1:8000
allow: [signup, write, load, delete]
