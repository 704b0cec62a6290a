name: cli
about: Run the product's CLI in the sandbox, if one is named and `exec` is allowed
phase: work
measures: [CLI-01, CLI-02]
needs: [site]
after: [api-work]
steps:
  - name: Read its help, and try each command
    action: run_cli
