package gaq

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/human"
	"peekq/internal/result"
)

// Discovery is as much of a server's description of itself as a client needs.
type Discovery struct {
	Catalogs []Catalog `json:"catalogs"`
}

// Catalog is a group of cubes.
type Catalog struct {
	Name  string `json:"name"`
	Cubes []Cube `json:"cubes"`
}

// Cube is what a query addresses.
type Cube struct {
	Name       string      `json:"name"`
	Dimensions []Dimension `json:"dimensions"`
	Measures   []Measure   `json:"measures"`
}

// Dimension is a group of hierarchies.
type Dimension struct {
	Name        string      `json:"name"`
	Hierarchies []Hierarchy `json:"hierarchies"`
}

// Hierarchy is a list of levels, from coarse to fine.
type Hierarchy struct {
	Name   string  `json:"name"`
	Levels []Level `json:"levels"`
}

// Level is a set of members by which measures can be broken down.
type Level struct {
	Name    string `json:"name"`
	Caption string `json:"caption,omitempty"`
	Type    string `json:"type,omitempty"`
	Key     string `json:"-"` // level@hierarchy@dimension; set by Cube.Levels
}

// Measure is an aggregated value.
type Measure struct {
	Name    string `json:"name"`
	Caption string `json:"caption,omitempty"`
}

// Cubes asks the server for its cubes. One that is in several catalogs comes once.
func (c *Client) Cubes(ctx context.Context) ([]Cube, error) {
	var reply Discovery
	if err := c.fetch(ctx, http.MethodGet, DiscoveryPath, &reply); err != nil {
		return nil, fmt.Errorf("discovery: %w", err)
	}
	if reply.Catalogs == nil {
		return nil, violation(`discovery: the reply has no "catalogs"`).WithHint("check that the URL is that of an Atoti server")
	}
	var cubes []Cube
	seen := map[string]bool{}
	for _, catalog := range reply.Catalogs {
		for _, cube := range catalog.Cubes {
			if !seen[cube.Name] {
				seen[cube.Name], cubes = true, append(cubes, cube)
			}
		}
	}
	return cubes, nil
}

// Levels returns the cube's levels, less the ALL level that tops most hierarchies.
func (c *Cube) Levels() []Level {
	var levels []Level
	for _, dimension := range c.Dimensions {
		for _, hierarchy := range dimension.Hierarchies {
			for _, level := range hierarchy.Levels {
				if level.Type != "ALL" {
					level.Key = level.Name + "@" + hierarchy.Name + "@" + dimension.Name
					levels = append(levels, level)
				}
			}
		}
	}
	return levels
}

// Contents lists the levels and measures of cubes. A cube that has neither still gets a row.
func Contents(cubes []Cube) *result.Table {
	table := &result.Table{Columns: result.TextColumns("cube", "kind", "name", "key", "caption")}
	for _, cube := range cubes {
		before := table.Len()
		for _, level := range cube.Levels() {
			table.Add(result.TextsOrNulls(cube.Name, "level", level.Name, level.Key, level.Caption))
		}
		for _, measure := range cube.Measures {
			table.Add(result.TextsOrNulls(cube.Name, "measure", measure.Name, "", measure.Caption))
		}
		if table.Len() == before {
			table.Add(result.TextsOrNulls(cube.Name, "", "", "", ""))
		}
	}
	return table
}

// FindCube returns the cube of that name.
func FindCube(cubes []Cube, name string) (*Cube, error) {
	var known []string
	for i := range cubes {
		if cubes[i].Name == name {
			return &cubes[i], nil
		}
		known = append(known, cubes[i].Name)
	}
	if len(known) == 0 {
		return nil, fault.New(fault.Usage, "unknown cube %q: the server shows this user no cubes", name)
	}
	return nil, fault.New(fault.Usage, "unknown cube %q: the server has %s", name, human.List(known)).
		WithHint("%s", human.Suggest(name, known))
}

// Resolve replaces each short level name in queries by its key. It calls
// discovery only if there is one.
func (c *Client) Resolve(ctx context.Context, queries []Query) error {
	var cubes []Cube
	for i := range queries {
		short := queries[i].shortLevels()
		if len(short) == 0 {
			continue
		}
		if cubes == nil {
			var err error
			if cubes, err = c.Cubes(ctx); err != nil {
				return fault.Wrap(fault.KindOf(err), err).WithHint("a level written as level@hierarchy@dimension needs no discovery")
			}
		}
		cube, err := FindCube(cubes, queries[i].Cube)
		if err != nil {
			return err
		}
		for _, name := range short {
			if *name, err = cube.keyOf(*name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (q *Query) shortLevels() []*string {
	var levels []*string
	for i := range q.By {
		levels = append(levels, &q.By[i])
	}
	for i := range q.Where {
		levels = append(levels, &q.Where[i].Level)
	}
	return slices.DeleteFunc(levels, func(name *string) bool { return strings.Count(*name, "@") >= 2 })
}

// keyOf resolves level or level@hierarchy.
func (c *Cube) keyOf(name string) (string, error) {
	var matches, keys, known []string
	for _, level := range c.Levels() {
		if strings.HasPrefix(level.Key, name+"@") {
			matches = append(matches, level.Key)
		}
		keys, known = append(keys, level.Key), append(known, level.Name)
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return "", fault.New(fault.Usage, "the level %q is ambiguous in the cube %s: it may be %s", name, c.Name, human.List(matches)).
			WithHint("write the one that you mean in full")
	case len(keys) == 0:
		return "", fault.New(fault.Usage, "unknown level %q: the cube %s has no levels", name, c.Name)
	default:
		return "", fault.New(fault.Usage, "unknown level %q: the cube %s has %s", name, c.Name, human.List(keys)).
			WithHint("%s", human.Suggest(name, known)).WithHint("peekq cubes lists them all")
	}
}
