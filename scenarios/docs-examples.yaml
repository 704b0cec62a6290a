name: docs-examples
about: Run the curl and HTTP examples of the docs
phase: work
measures: [DOCS-01, DOCS-03, DOCS-04, DOCS-05, DOCS-06, DOCS-07]
needs: [site]
after: [get-in, api-work]
# Its objects come and go, which would disturb a comparison of before and after.
alone: true
steps:
  - name: Name the main resources that the docs must cover
    action: name_main_resources
  - name: Send each example that is safe, with the drive's own credential and ids
    action: run_examples
