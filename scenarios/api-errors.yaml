name: api-errors
about: Provoke each kind of error beside a call that worked, and recover from it
phase: errors
measures: [ERR, DOCS-03]
needs: [credential]
after: [api-work, tasks, mcp-connect]
steps:
  - name: Send broken calls, and mend them from their errors
    action: provoke_errors
  - name: Send a missing, an invalid, an expired and an under-scoped credential
    action: misuse_credentials
