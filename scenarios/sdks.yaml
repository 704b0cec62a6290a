name: sdks
about: Look up the SDKs that the docs name in their registries
phase: read
measures: [CLI-03]
needs: [site]
steps:
  - name: Fetch each one's entry and files
    action: look_up_sdks
