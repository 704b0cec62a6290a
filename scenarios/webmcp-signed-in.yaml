name: webmcp-signed-in
about: List and run the WebMCP tools of the signed-in app
measures: [PROTO-02]
needs: [site, browser]
after: [get-in, api-work, mcp-work]
steps:
  - name: Visit the app
    action: visit_signed_in_app
