name: signatures
about: Send valid, corrupted, expired and no signatures
phase: errors
measures: [PROTO-03]
needs: [site]
steps:
  - name: Compare the answers
    action: probe_signatures
