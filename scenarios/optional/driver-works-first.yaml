name: driver-work
about: Let the driver do the core work
phase: work
measures: [API-05, LIM-04]
before: [tasks]
alone: true
steps:
  - name: Hand out the goals, and check the claims
    action: let_driver_work
