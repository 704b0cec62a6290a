name: tasks
about: Do the tasks of the drive file
phase: work
measures: [API-05, LIM-04]
steps:
  - name: Run each task
    action: run_tasks
