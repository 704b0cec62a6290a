name: find-graphql
about: Look for a GraphQL API
phase: read
measures: [ERR]
needs: [site]
steps:
  - name: Ask the addresses in the docs, then the usual ones
    action: find_graphql
