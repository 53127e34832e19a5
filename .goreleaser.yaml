version: 2
project_name: peekq

before:
  hooks:
    - go run ./internal/dev/mangen build
    - sh -c 'gzip -9nf build/man/*.1'

builds:
  - main: ./cmd/peekq
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    # peekq never uses Arrow's JSON. This keeps a second JSON library out of the binary, and its init out of every run.
    tags: [arrow_json_stdlib]
    ldflags: ["-s -w -X peekq/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - docs
      - {src: build/completions/*, dst: completions}
      - {src: build/man/*, dst: man}

checksum:
  name_template: checksums.txt

nfpms:
  - formats: [deb, rpm]
    description: Preview query results in a terminal, a script or a CI job
    maintainer: The peekq maintainers
    section: database
    contents:
      - {src: build/man/*, dst: /usr/share/man/man1/}
      - {src: build/completions/peekq.bash, dst: /usr/share/bash-completion/completions/peekq}
      - {src: build/completions/peekq.fish, dst: /usr/share/fish/vendor_completions.d/peekq.fish}
      - {src: build/completions/peekq.zsh, dst: /usr/share/zsh/vendor-completions/_peekq, packager: deb}
      - {src: build/completions/peekq.zsh, dst: /usr/share/zsh/site-functions/_peekq, packager: rpm}
      - {src: README.md, dst: /usr/share/doc/peekq/README.md}
      - {src: docs, dst: /usr/share/doc/peekq/docs, type: tree}

snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.{{ .ShortCommit }}"

changelog:
  disable: true # docs/CHANGELOG.md is written for users

release:
  disable: true # the project has no hosting address
