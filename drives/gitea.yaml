# Gitea with open registration, sending its mail to port 2525.
name: Gitea
target: http://127.0.0.1:3000
allow: [signup, write, load, delete]
inbox:
  smtp_listen: 127.0.0.1:2525
