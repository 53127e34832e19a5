package session

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/output"
	"peekq/internal/sqlstream"
	"peekq/internal/term"
	"peekq/internal/transport"
)

// longestArgument keeps a body under the 128 KiB that Linux allows one argument.
const longestArgument = 100 << 10

// PrintCurl prints each statement's request as a command for a POSIX shell. It reads no secret.
func (s *Session) PrintCurl(ctx context.Context, statements []Statement) error {
	if s.database != nil {
		return fault.New(fault.Usage, "--dry-run prints an HTTP request, and a postgres:// URL needs none").
			WithHint("to see a request, run `peekq serve` in front of the database and use its URL")
	}
	if err := transport.CheckCleartext(s.URL, s.AllowHTTP); err != nil && !s.Login.IsZero() {
		return err
	}
	var commands []byte
	for _, statement := range statements {
		command, err := s.curl(statement.Request)
		if err != nil {
			return statement.locate(err)
		}
		commands = append(commands, command...)
	}
	if s.Withheld != "" {
		s.console.Note("%s", s.Withheld)
	}
	if s.opts.Demo {
		s.console.Note("the demo server ends with this command; `peekq serve --demo` keeps one running")
	}
	_, err := output.NewWriter(ctx, s.console.Out.File).Write(commands)
	return err
}

func (s *Session) curl(request sqlstream.Request) (string, error) {
	request = s.complete(request)
	body, err := request.Body()
	if err != nil {
		return "", err
	}
	if s.console.Out.Terminal {
		body = term.AppendEscaped(nil, body) // the same JSON value
	}
	lines := []string{"curl --silent --show-error --no-buffer --globoff --request POST " + term.ShellQuote(s.URL.JoinPath(sqlstream.Path).String())}
	if s.CAFile != "" {
		lines = append(lines, "--cacert "+term.ShellQuote(s.CAFile))
	}
	if s.Login.IsCookie() {
		lines = append(lines, `--header "Cookie: $PEEKQ_COOKIE"`)
	} else if s.Withheld == "" {
		lines = append(lines, `--header "Authorization: Bearer $`+s.Login.TokenVariable()+`"`)
	}
	header := s.Scope.Header(request.ID)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		value := header.Get(name)
		if strings.HasPrefix(name, "X-") {
			name = strings.ToLower(name) // as the specification spells them
		}
		lines = append(lines, "--header "+term.ShellQuote(name+": "+value))
	}
	lines = append(lines, "--header 'Expect:'")
	if len(body) <= longestArgument {
		lines = append(lines, "--data-raw "+term.ShellQuote(string(body)))
	} else {
		// --data drops the line break that ends the document; JSON holds no other.
		lines = append(lines, fmt.Sprintf("--data @- <<'BODY'\n%s\nBODY", body))
	}
	return strings.Join(lines, " \\\n  ") + "\n", nil
}
