name: second-opinions
about: Ask the panel, or else the model that drives, about the terms, the quickstart, the error reference and what else the docs state
phase: read
measures: [IN-10, DOCS-01, DOCS-02, DOCS-03, DOCS-09, DOCS-10, FIND-05, FIND-06, API-09, PAY-01, PAY-05, LEAVE-03]
needs: [site]
steps:
  - name: Ask each model for quotes
    action: ask_opinions
