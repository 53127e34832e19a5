package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"peekq/internal/config"
	"peekq/internal/output"
	"peekq/internal/sqlstream"
	"peekq/internal/term"
	"peekq/internal/transport"
)

// longestArgument keeps a body under the 128 KiB that Linux allows one argument.
const longestArgument = 100 << 10

// printCurl prints the request as a command for a POSIX shell. It reads no secret.
func (opts *queryOptions) printCurl(ctx context.Context, a *app, conn *config.Connection, request sqlstream.Request) error {
	if err := transport.CheckCleartext(conn.URL, conn.AllowHTTP); err != nil && !conn.Login.IsZero() {
		return err
	}
	body, err := request.Body()
	if err != nil {
		return err
	}
	if a.stdout.Terminal {
		body = term.AppendEscaped(nil, body) // the same JSON value
	}
	lines := []string{"curl --silent --show-error --no-buffer --globoff --request POST " + shellQuote(conn.URL.JoinPath(sqlstream.Path).String())}
	if conn.CAFile != "" {
		lines = append(lines, "--cacert "+shellQuote(conn.CAFile))
	}
	if conn.Login.IsCookie() {
		lines = append(lines, `--header "Cookie: $PEEKQ_COOKIE"`)
	} else if conn.Withheld == "" {
		lines = append(lines, `--header "Authorization: Bearer $PEEKQ_TOKEN"`)
	}
	header := conn.Scope.Header(request.ID)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		value := header.Get(name)
		if strings.HasPrefix(name, "X-") {
			name = strings.ToLower(name) // as the specification spells them
		}
		lines = append(lines, "--header "+shellQuote(name+": "+value))
	}
	lines = append(lines, "--header 'Expect:'")
	if len(body) <= longestArgument {
		lines = append(lines, "--data-raw "+shellQuote(string(body)))
	} else {
		// --data drops the line break that ends the document; JSON holds no other.
		lines = append(lines, fmt.Sprintf("--data @- <<'BODY'\n%s\nBODY", body))
	}

	if conn.Withheld != "" {
		a.note("%s", conn.Withheld)
	}
	if opts.connection.demo {
		a.note("the demo server ends with this command; `peekq serve --demo` keeps one running")
	}
	_, err = io.WriteString(output.NewWriter(ctx, a.stdout.File), strings.Join(lines, " \\\n  ")+"\n")
	return err
}

// shellQuote makes text one word for a POSIX shell.
func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
