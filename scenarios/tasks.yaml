name: tasks
about: Do the tasks of the drive file
phase: work
measures: [API-02, API-05, API-06, API-09, LIM-04]
after: [get-in]
steps:
  - name: Run each task
    action: run_tasks
