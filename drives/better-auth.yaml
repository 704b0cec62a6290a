# A Better Auth server with the OpenAPI, bearer and API key plugins, sending its mail to port 2526.
name: Better Auth
target: http://127.0.0.1:3100
allow: [signup, write, load, delete]
inbox:
  smtp_listen: 127.0.0.1:2526
