name: api-jobs
about: Start a long job, and follow it by polling, webhook, SSE and WebSocket
phase: work
measures: [API-08]
needs: [spec, credential]
after: [api-work]
consent: [write]
steps:
  - name: Start the job and wait for its end
    action: follow_job
