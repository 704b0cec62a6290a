name: driver-work
about: Let the model do the work that the planner could not
phase: work
measures: [API-05, LIM-04]
needs: [credential]
after: [tasks, api-work, mcp-work]
alone: true
steps:
  - name: Hand out the goals, and check the claims
    action: let_driver_work
