name: a2a
about: Ask each interface of the A2A agent for a task that cannot exist
measures: [PROTO-01]
needs: [site]
after: [get-in]
steps:
  - name: Probe the card's HTTP interfaces
    action: probe_a2a
