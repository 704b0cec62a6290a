name: docs-assistant
about: Look for an assistant in the rendered docs
phase: read
measures: [docs-ai]
needs: [site]
steps:
  - name: Render the first doc page
    action: find_docs_assistant
