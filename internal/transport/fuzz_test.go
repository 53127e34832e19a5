package transport

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzErrorBody wants any body reported briefly, and without the secret.
func FuzzErrorBody(f *testing.F) {
	const secret = "s3cret-token"
	f.Add([]byte(`{"error":{"code":7,"message":"no session s3cret\u002dtoken"}}`))
	f.Add([]byte(`{"errorChain":[{"type":"T","message":"` + secret + `"}]}`))
	f.Add([]byte("<html>\n" + secret + "\xff</html>"))
	credential, err := Bearer(secret)
	if err != nil {
		f.Fatal(err)
	}
	client := &Client{config: Config{Credential: credential}}
	f.Fuzz(func(t *testing.T, body []byte) {
		message := client.StatusError(&http.Response{StatusCode: http.StatusBadGateway, Body: io.NopCloser(bytes.NewReader(body))}).Error()
		if strings.Contains(message, secret) || !utf8.ValidString(message) || utf8.RuneCountInString(message) > messageRunes+2*excerptRunes {
			t.Errorf("%q", message)
		}
	})
}
