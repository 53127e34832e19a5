package config

import (
	"testing"

	"peekq/internal/fault"
	"peekq/internal/yamlfile"
)

// FuzzProfiles wants a file either refused as a usage error, or safe to resolve and to edit.
func FuzzProfiles(f *testing.F) {
	f.Add("# top\ndefault: beta # here\nprofiles:\n  beta: &b {url: \"https://a.example/x\", env: e, tenant: t, token_command: [pass, show]}\n  copy: *b\n")
	f.Add("profiles:\n  beta:\n    <<: {url: 'http://localhost', limit: 5}\n    allow_http: yes\n    token_file: ~/t\n  empty:\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := yamlfile.Parse("config.yaml", []byte(text))
		var profiles *Profiles
		if err == nil {
			profiles, err = decode("config.yaml", file)
		}
		if err != nil {
			if fault.KindOf(err) != fault.Usage {
				t.Fatalf("not a usage error: %v", err)
			}
			return
		}
		const elsewhere = "https://elsewhere.invalid/nobody/would/type/this"
		conn, err := Resolve(GAQ, Sources{Flags: Settings{URL: elsewhere}, LookupEnv: func(string) (string, bool) { return "", false }, Profiles: profiles})
		if err != nil || !conn.Login.IsZero() || conn.AllowHTTP {
			t.Fatalf("a profile's trust reached another URL: %+v, %v", conn, err)
		}
		profile := mappingAt(mappingAt(file.Document.Content[0], keyProfiles), "beta")
		setKey(profile, Env.Key, scalar("!!str", "e"))
		removeKey(profile, URL.Key)
		if _, err := encode(file.Document); err != nil {
			t.Fatal(err)
		}
	})
}
