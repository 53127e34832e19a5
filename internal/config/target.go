package config

import (
	"fmt"
	"slices"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/human"
)

// peekq never guesses whose data a query sees. These are the cases in which it would have to.

// disagreement refuses a profile in PEEKQ_PROFILE beside a variable that names another
// target. Either could be the one left over from earlier work, so neither may win.
func (src Sources) disagreement(protocol Protocol, layers []layer) error {
	if src.Profile != "" || len(layers) < 3 || layers[1].profile == "" {
		return nil
	}
	flags, profile, variables := &layers[0], &layers[1], &layers[2]
	for _, setting := range protocol.Settings() {
		ours, theirs := *setting.Field(&profile.Settings), *setting.Field(&variables.Settings)
		if !setting.PicksTarget || *setting.Field(&flags.Settings) != "" || ours == "" || theirs == "" || ours == theirs {
			continue
		}
		values := fmt.Sprintf(": %q and %q", ours, theirs)
		if setting.Key == URL.Key {
			if u, err := parseURL(theirs); err == nil && sameURL(ours, u) {
				continue
			}
			values = "" // a URL that does not parse may hold a password
		}
		return fault.New(fault.Usage, "PEEKQ_PROFILE=%s and %s disagree on the %s%s", profile.profile, setting.Variable, setting.Key, values).
			WithHint("unset one of them, or choose with --profile or --%s", setting.Flag())
	}
	return nil
}

// targetSettings lists the settings that a connection to url cannot do without.
func targetSettings(protocol Protocol, url string) []Setting {
	if protocol == GAQ || url == "" || IsDatabaseURL(url) {
		return []Setting{URL}
	}
	return []Setting{URL, Env, Tenant}
}

// emptyVariable refuses a variable that is set but empty, unless the user has named its part of the target
// in another way. A CI job gets one from a value that is not defined, and the default profile may be production.
func (src Sources) emptyVariable(required []Setting, layers []layer) error {
	for _, setting := range required {
		source, found := firstWith(setting, layers)
		if found && !source.isDefault {
			continue
		}
		variables := []string{setting.Variable}
		if found {
			variables = append(variables, profileVariable, FileVariable)
		}
		for _, variable := range variables {
			if value, isSet := src.LookupEnv(variable); !isSet || strings.TrimSpace(value) != "" || src.apart {
				continue
			}
			if !found {
				return fault.New(fault.Usage, "%s is empty", variable).WithHint("in a CI job, check that the variable or secret behind it is defined")
			}
			return fault.New(fault.Usage, "%s is empty, so the %s would be that of the default profile, %s", variable, setting.Key, source.profile).
				WithHint("give %s a value; to use that profile, unset the variable or pass --profile %s", variable, source.profile)
		}
	}
	return nil
}

func (src Sources) missing(required []Setting, layers []layer) error {
	var names []string
	for _, setting := range required {
		if _, found := firstWith(setting, layers); found {
			continue
		}
		if src.apart {
			return fault.New(fault.Usage, "profile %s has no %s", src.Profile, setting.Key).
				WithHint("the flags and variables are for the first connection, so add it with `peekq profile set`")
		}
		names = append(names, "--"+setting.Flag()+" (or "+setting.Variable+")")
	}
	if names == nil {
		return nil
	}
	err := fault.New(fault.Usage, "missing %s", strings.Join(names, ", "))
	switch usesProfile := slices.ContainsFunc(layers, func(l layer) bool { return l.profile != "" }); {
	case len(required) > 1:
		return err.WithHint("a v1 service needs an environment and a tenant; a database, at postgres://user@host/name, needs neither")
	case len(src.Profiles.Names) > 0 && !usesProfile:
		return err.WithHint("choose a saved connection (%s) with --profile NAME, or make one the default with `peekq profile use NAME`",
			human.List(src.Profiles.Names))
	default:
		return err.WithHint("give the server's URL, or save it with `peekq profile set`; to try peekq without a server, add --demo")
	}
}
