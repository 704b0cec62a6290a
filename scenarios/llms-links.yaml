name: llms-links
about: Open the links of llms.txt
phase: read
measures: [FIND-02]
needs: [site]
steps:
  - name: Open up to 200 of them
    action: open_llms_links
