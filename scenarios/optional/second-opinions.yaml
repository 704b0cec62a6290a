name: second-opinions
about: Ask the panel about the terms, the quickstart and the error reference
phase: read
measures: [IN-10, DOCS-01, DOCS-03]
needs: [site]
steps:
  - name: Ask each model for quotes
    action: ask_opinions
