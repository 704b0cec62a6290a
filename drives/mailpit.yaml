# Mailpit, which needs no key. Only a script links to its spec.
name: Mailpit
target: http://127.0.0.1:8025
allow: [write, load]
hints:
  openapi: http://127.0.0.1:8025/api/v1/swagger.json
