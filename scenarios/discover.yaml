name: discover
about: Find and read the docs, the OpenAPI document and the site's key pages
phase: read
measures: [FIND, DOCS, IN-10, API-01, readiness-scan, ard, docs-score, mcp-discovery]
gives: [site, spec]
steps:
  - name: Follow what the site publishes, then try the usual addresses
    action: discover
