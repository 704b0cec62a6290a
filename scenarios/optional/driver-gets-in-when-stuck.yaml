name: driver-get-in
about: Let the model get in, if the planner could not
phase: get_in
measures: [IN-01]
consent: [signup]
gives: [credential]
after: [get-in]
alone: true
steps:
  - name: Hand out the goal, and check the claim
    action: let_driver_get_in
