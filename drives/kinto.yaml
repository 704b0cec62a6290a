# Kinto with its accounts plugin. Nothing that it serves links to its spec.
name: Kinto
target: http://127.0.0.1:8888
allow: [signup, write, load, delete]
hints:
  openapi: http://127.0.0.1:8888/v1/__api__
