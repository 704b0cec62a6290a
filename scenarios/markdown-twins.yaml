name: markdown-twins
about: Look for the Markdown version of each doc page
phase: read
measures: [FIND-03, markdown-mirror]
needs: [site]
steps:
  - name: Try published addresses, .md forms and negotiation
    action: find_twins
