package config

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/sqlstream"
	"peekq/internal/yamlfile"
)

// The keys of the file, besides those of each Setting.
const (
	keyDefault  = "default"
	keyProfiles = "profiles"

	KeyTokenCommand = "token_command"
	KeyAllowHTTP    = "allow_http"
	KeyLimit        = "limit"
)

// Keys lists the keys of a profile.
func Keys() []string {
	var keys []string
	for _, setting := range All() {
		keys = append(keys, setting.Key)
	}
	return append(keys, KeyTokenCommand, KeyAllowHTTP, KeyLimit)
}

// Profiles are the saved connections.
type Profiles struct {
	Path    string
	Default string
	Names   []string // in the file's order

	settings map[string]Settings
}

// Load reads the profiles at path. Where there is no file, there are none.
func Load(path string) (*Profiles, error) {
	file, err := yamlfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Profiles{Path: path}, nil
	} else if err != nil {
		return nil, err
	}
	return decode(path, file)
}

func decode(path string, file *yamlfile.File) (*Profiles, error) {
	p := &Profiles{Path: path, settings: map[string]Settings{}}
	top := file.Root().Fields(keyDefault, keyProfiles)
	if profiles := top.Get(keyProfiles); !profiles.IsNull() {
		for _, entry := range profiles.Entries() {
			p.Names = append(p.Names, entry.Name)
			p.settings[entry.Name] = p.decodeProfile(entry.Value)
		}
	}
	if name := top.Get(keyDefault); name.Exists() && !name.IsNull() {
		if p.Default = name.Text(); !slices.Contains(p.Names, p.Default) {
			name.FailUnknown("profile", p.Default, p.Names)
		}
	}
	return p, file.Err()
}

func (p *Profiles) decodeProfile(node yamlfile.Node) Settings {
	var s Settings
	if node.IsNull() {
		return s
	}
	fields := node.Fields(Keys()...)
	for _, setting := range All() {
		value := fields.Get(setting.Key)
		text := value.Text()
		if err := setting.Check(text); err != nil {
			_ = value.Fail("%s: %v", setting.Key, err)
		}
		if setting.IsPath && text != "" {
			text = p.resolvePath(text)
		}
		*setting.Field(&s) = text
	}
	if command := fields.Get(KeyTokenCommand); command.Exists() {
		// The value is not shown: it may be a token, typed in the wrong place.
		if command.IsList() && len(command.List()) > 0 {
			s.TokenCommand = command.Texts()
		} else {
			_ = command.Fail("%s: want a list of arguments, such as [pass, show, beta]; no shell is involved", KeyTokenCommand)
		}
	}
	if err := s.checkToken(); err != nil {
		_ = fields.Get(s.CredentialKey()).Fail("%v", err)
	}
	s.AllowHTTP = fields.Get(KeyAllowHTTP).Bool()
	if limit := fields.Get(KeyLimit); limit.IsScalar() && limit.Text() == allRows {
		s.Limit = sqlstream.AllRows
	} else {
		s.Limit = limit.Int(1)
	}
	return s
}

// resolvePath makes a profile mean the same in every working directory.
func (p *Profiles) resolvePath(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(p.Path), path)
}

// Get returns a profile's settings.
func (p *Profiles) Get(name string) (Settings, error) {
	settings, ok := p.settings[name]
	if ok {
		return settings, nil
	}
	err := fault.New(fault.Usage, "no profile %q in %s", name, p.Path)
	if len(p.Names) == 0 {
		return settings, err.WithHint("create it with `peekq profile set`")
	}
	return settings, err.WithHint("%s", human.Suggest(name, p.Names)).WithHint("`peekq profile list` shows them all")
}

// All yields each profile, in the file's order.
func (p *Profiles) All() iter.Seq2[string, Settings] {
	return func(yield func(string, Settings) bool) {
		for _, name := range p.Names {
			if !yield(name, p.settings[name]) {
				return
			}
		}
	}
}
