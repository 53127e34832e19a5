package gaq

import (
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/fault"
)

// Query is one subscription. Its levels may be short names until Client.Resolve has seen it.
type Query struct {
	Name     string // in the output
	Cube     string
	Measures []string
	By       []string
	Where    []Condition
	Branch   string
	Context  map[string]string
}

// Condition keeps or leaves out one member of a level.
type Condition struct {
	Level, Member string
	Not           bool
}

// ParseCondition reads LEVEL=MEMBER or LEVEL!=MEMBER. The member is all that follows the first =.
func ParseCondition(text string) (Condition, error) {
	level, member, ok := strings.Cut(text, "=")
	level, not := strings.CutSuffix(level, "!")
	// Sent as it stands, "Desk = fx" or "Desk==fx" would match nothing and look like an empty cube.
	mistyped := level != strings.TrimSpace(level) || member != strings.TrimLeftFunc(member, unicode.IsSpace) ||
		strings.HasPrefix(member, "=") || strings.HasSuffix(level, "<") || strings.HasSuffix(level, ">")
	if !ok || level == "" || mistyped {
		return Condition{}, fault.New(fault.Usage, "want LEVEL=MEMBER or LEVEL!=MEMBER, with no space around the sign, got %q", text)
	}
	return Condition{Level: level, Member: member, Not: not}, nil
}

func (c Condition) String() string {
	level, _, _ := strings.Cut(c.Level, "@")
	if c.Not {
		level += "!"
	}
	return level + "=" + c.Member
}

// Check reports what is wrong with the measures that q names.
func (q *Query) Check() error {
	seen := make(map[string]bool, len(q.Measures))
	for _, measure := range q.Measures {
		switch {
		case measure == "":
			return fault.New(fault.Usage, "a measure's name is empty")
		case seen[measure]:
			return fault.New(fault.Usage, "the measure %q is named twice", measure)
		}
		seen[measure] = true
	}
	return nil
}

// wildcard is the coordinate that selects every member of a level.
const wildcard = "[*]"

// Subscription is the body of a subscribe request.
type Subscription struct {
	PublisherID string  `json:"publisherId"`
	Request     Request `json:"gaqQueryRequest"`
}

// Request is a query as the server takes it.
type Request struct {
	CubeName    string            `json:"cubeName"`
	Measures    []string          `json:"measures"`
	Branch      string            `json:"branch,omitempty"`
	Context     map[string]string `json:"context,omitempty"`
	Coordinates Coordinates       `json:"coordinates,omitempty"`
	Filter      Filter            `json:"filter,omitzero"`
}

// Filter holds a request's conditions.
type Filter struct {
	IsIn  Members `json:"isInConditions,omitzero"`
	NotIn Members `json:"notInConditions,omitzero"`
}

// Members lists members by level key.
type Members struct {
	Values map[string][]string `json:"values"`
}

// Coordinates are the keys of the levels to break down by. On the wire they are
// an object, whose order is kept since a server may order its columns by it.
type Coordinates []string

// MarshalJSONTo selects every member of each level.
func (c Coordinates) MarshalJSONTo(enc *jsontext.Encoder) error {
	tokens := []jsontext.Token{jsontext.BeginObject}
	for _, level := range c {
		tokens = append(tokens, jsontext.String(level), jsontext.BeginArray, jsontext.String(wildcard), jsontext.EndArray)
	}
	for _, token := range append(tokens, jsontext.EndObject) {
		if err := enc.WriteToken(token); err != nil {
			return err
		}
	}
	return nil
}

// UnmarshalJSONFrom reads the level keys.
func (c *Coordinates) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for dec.PeekKind() == '"' {
		var level string
		if err := json.UnmarshalDecode(dec, &level); err != nil {
			return err
		}
		if err := dec.SkipValue(); err != nil {
			return err
		}
		*c = append(*c, level)
	}
	_, err := dec.ReadToken()
	return err
}

func (q *Query) request() Request {
	r := Request{CubeName: q.Cube, Measures: q.Measures, Branch: q.Branch, Context: q.Context}
	for _, level := range q.By {
		if !slices.Contains(r.Coordinates, level) {
			r.Coordinates = append(r.Coordinates, level)
		}
	}
	for _, c := range q.Where {
		members := &r.Filter.IsIn
		if c.Not {
			members = &r.Filter.NotIn
		}
		if members.Values == nil {
			members.Values = map[string][]string{}
		}
		members.Values[c.Level] = append(members.Values[c.Level], c.Member)
	}
	return r
}
