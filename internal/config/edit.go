package config

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/safefile"
	"peekq/internal/sqlstream"
	"peekq/internal/yamlfile"
)

// Change is what `profile set` asks for.
type Change struct {
	Name     string
	Settings Settings // to store
	Unset    []string // keys to drop
}

// normalize checks c, spells its keys as the file does, and makes its paths absolute.
func (c *Change) normalize() error {
	if c.Name == "" || strings.ContainsFunc(c.Name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.@", r)
	}) {
		return fault.New(fault.Usage, "want a profile name of letters, digits and - _ . @, got %q", c.Name)
	}
	if err := c.Settings.checkToken(); err != nil {
		return fault.Wrap(fault.Usage, err)
	}
	for i, key := range c.Unset {
		if c.Unset[i] = strings.ReplaceAll(key, "-", "_"); !slices.Contains(Keys(), c.Unset[i]) {
			return fault.New(fault.Usage, "--unset: unknown key %q", key).
				WithHint("%s", human.Suggest(key, Keys())).WithHint("the keys are %s", strings.Join(Keys(), ", "))
		}
	}
	for _, setting := range All() {
		value := setting.Field(&c.Settings)
		err := setting.Check(*value)
		if err == nil && setting.IsPath && *value != "" && !strings.HasPrefix(*value, "~/") {
			*value, err = filepath.Abs(*value)
		}
		if err != nil {
			return fault.New(fault.Usage, "--%s: %w", setting.Flag(), err)
		}
	}
	return nil
}

// Set creates a profile or changes it.
func Set(ctx context.Context, path string, change Change) error {
	if err := change.normalize(); err != nil {
		return err
	}
	name, changes, unset := change.Name, change.Settings, change.Unset
	// A new source for the token takes the place of the old one.
	if given := changes.tokenKeys(); given != nil {
		unset = append(unset, slices.DeleteFunc(tokenSources(), func(key string) bool { return slices.Contains(given, key) })...)
	}
	return edit(ctx, path, name, func(_ *Profiles, root *yaml.Node) error {
		profile := mappingAt(mappingAt(root, keyProfiles), name)
		for _, key := range unset {
			removeKey(profile, key)
		}
		for _, setting := range All() {
			if value := *setting.Field(&changes); value != "" {
				setKey(profile, setting.Key, scalar("!!str", value))
			}
		}
		if changes.TokenCommand != nil {
			list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
			for _, arg := range changes.TokenCommand {
				list.Content = append(list.Content, scalar("!!str", arg))
			}
			setKey(profile, KeyTokenCommand, list)
		}
		if changes.AllowHTTP {
			setKey(profile, KeyAllowHTTP, scalar("!!bool", "true"))
		}
		if changes.Limit == sqlstream.AllRows {
			setKey(profile, KeyLimit, scalar("!!str", allRows))
		} else if changes.Limit != 0 {
			setKey(profile, KeyLimit, scalar("!!int", strconv.FormatInt(changes.Limit, 10)))
		}
		return nil
	}, func(s Settings) error {
		if s.URL == "" && s.hasCredential() {
			return fault.New(fault.Usage, "a profile's credential goes only to its URL, and %s has none", name).WithHint("add --url")
		}
		for _, key := range unset {
			if s.Value(key) != "" && changes.Value(key) == "" {
				return sharedByAnchor(path, name)
			}
		}
		return nil
	})
}

// Use makes a profile the default.
func Use(ctx context.Context, path, name string) error {
	return edit(ctx, path, name, func(p *Profiles, root *yaml.Node) error {
		_, err := p.Get(name)
		setKey(root, keyDefault, scalar("!!str", name))
		return err
	}, nil)
}

// Remove deletes a profile. If it was the default, there is then none.
func Remove(ctx context.Context, path, name string) error {
	return edit(ctx, path, name, func(p *Profiles, root *yaml.Node) error {
		_, err := p.Get(name)
		if p.Default == name {
			removeKey(root, keyDefault)
		}
		removeKey(mappingAt(root, keyProfiles), name)
		return err
	}, nil)
}

// Value returns what s says for one of Keys, as text, or "".
func (s Settings) Value(key string) string {
	switch {
	case key == KeyTokenCommand:
		return strings.Join(s.TokenCommand, " ")
	case key == KeyAllowHTTP && s.AllowHTTP:
		return "true"
	case key == KeyLimit && s.Limit != 0:
		return strconv.FormatInt(s.Limit, 10)
	}
	if i := slices.IndexFunc(All(), func(setting Setting) bool { return setting.Key == key }); i >= 0 {
		return *All()[i].Field(&s)
	}
	return ""
}

// edit changes the file's YAML tree, which keeps its comments. It saves the
// result only if that loads, passes check, and leaves every other profile as it was.
func edit(ctx context.Context, path, name string, change func(*Profiles, *yaml.Node) error, check func(Settings) error) error {
	if path == "" {
		return fault.New(fault.Usage, "there is no configuration folder").WithHint("set HOME, or name a file in %s", FileVariable)
	}
	unlock, err := safefile.Lock(ctx, path) // or two commands could each save a file that lacks the other's change
	if err != nil {
		return err
	}
	defer unlock()

	file, err := yamlfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		file, err = yamlfile.Parse(path, nil)
	}
	if err != nil {
		return err
	}
	before, err := decode(path, file)
	if err != nil {
		return err
	}
	if err := change(before, file.Document.Content[0]); err != nil {
		return err
	}
	text, err := encode(file.Document)
	if err != nil {
		return fault.New(fault.Output, "cannot write %s: %w", path, err)
	}

	if file, err = yamlfile.Parse(path, text); err != nil {
		return sharedByAnchor(path, name)
	}
	after, err := decode(path, file)
	if err == nil && check != nil {
		err = check(after.settings[name])
	}
	if err != nil {
		return err
	}
	for _, other := range before.Names {
		if other != name && !reflect.DeepEqual(before.settings[other], after.settings[other]) {
			return sharedByAnchor(path, name)
		}
	}
	return safefile.Write(ctx, path, safefile.Private, text)
}

func sharedByAnchor(path, name string) error {
	return fault.New(fault.Usage, "profile %s shares this with another through a YAML anchor; nothing was changed", name).
		WithHint("edit %s by hand", path)
}

func encode(document *yaml.Node) ([]byte, error) {
	untagMerges(document)
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(document), encoder.Close())
	return text.Bytes(), err
}
