name: code-examples
about: Run the Python and JavaScript examples of the docs in the sandbox, if `exec` is allowed
phase: work
measures: [DOCS-05]
needs: [site]
after: [api-work]
steps:
  - name: Run each example
    action: run_code_examples
