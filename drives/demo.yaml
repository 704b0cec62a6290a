# The sample product, with a task in place of the planner's own choice of work. Start it with:
#   roadtest demo --serve --listen 127.0.0.1:8600 --smtp-listen 127.0.0.1:8625
name: Sample product
target: http://127.0.0.1:8600
allow: [signup, write, load, delete]
inbox:
  smtp_listen: 127.0.0.1:8625
tasks:
  - name: keep a note
    steps:
      - name: make a notebook
        operation: {name: POST /v1/notebooks}
        capture: {notebook: $.id}
      - name: add a note
        request: {method: POST, url: /v1/notes, json: {notebook_id: "{{notebook}}", title: "{{$name}}"}}
        capture: {note: $.id}
      - name: read it back
        request: {url: "/v1/notes/{{note}}"}
        expect:
          json:
            - {path: $.title, equals: "{{$name}}"}
