name: readiness-scan
about: Make the remaining requests of the readiness scan
phase: read
measures: [markdown-negotiation, dns-aid, ard, poppy, x402, mpp]
needs: [site]
steps:
  - name: Ask for Markdown, payment challenges and DNS records
    action: scan_readiness
