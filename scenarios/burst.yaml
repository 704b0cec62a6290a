name: burst
about: Send one bounded burst at a harmless read, and wait out the limit
phase: burst
measures: [LIM-01]
needs: [credential]
after: [api-work, tasks, mcp-connect, find-graphql]
consent: [load]
alone: true
steps:
  - name: Repeat the read until it is refused
    action: burst
