name: get-in
about: Find the ways in, and take the first that works
phase: get_in
measures: [IN-01, IN-04, IN-05]
needs: [site]
gives: [credential]
after: [find-mcp]
steps:
  - name: Knock without a credential, then get one and prove it
    action: get_in
