profiles:
  beta:
    url: https://beta.example.com/gateway
    env: beta
    tenant: "007"
    priority: low
    db_read: replica
    token_command: [pass, show, team/beta key]
    limit: 500
  local:
    url: http://localhost:8080
    env: local
    tenant: local
    token_file: ~/.local-token
    allow_http: true
  risk:
    url: https://atoti.example.com
    user: risk
    ca_file: ~/ca.pem
default: beta
