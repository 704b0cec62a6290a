name: webmcp
about: Open the site in Chromium, list its WebMCP tools and run the read-only ones
phase: read
measures: [PROTO-02, webmcp]
needs: [site, browser]
steps:
  - name: Visit the public pages
    action: visit_public_pages
