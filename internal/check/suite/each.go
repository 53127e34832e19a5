package suite

import (
	"slices"
	"strconv"

	"peekq/internal/check/report"
	"peekq/internal/check/rules"
	"peekq/internal/yamlfile"
)

func ruleKeys() []string {
	return []string{"not_null", "unique", "min", "max", "gt", "lt", "in", "matches", "max_age", "references", "nullable"}
}

func (c *checkLoader) readEach(node yamlfile.Node) (all []rules.Rule) {
	entries := node.Entries()
	for _, entry := range entries {
		all = append(all, c.columnRules(entry)...)
	}
	if node.IsMapping() && entries == nil {
		node.Fail("each: want at least one column, got an empty mapping")
	}
	return all
}

func (c *checkLoader) columnRules(column yamlfile.Entry) (all []rules.Rule) {
	fields := column.Value.Fields(ruleKeys()...)
	nullable := fields.Get("nullable").Bool()
	for _, key := range ruleKeys() {
		node := fields.Get(key)
		test := c.readTest(key, node)
		if test == nil {
			continue
		}
		if key == "not_null" && nullable {
			node.Fail("%q cannot be both not_null and nullable", column.Name)
		}
		rule := rules.Rule{Name: "each." + column.Name + "." + key, Line: node.KeyLine(), Column: column.Name, Nullable: nullable, Test: test}
		all, c.ruleNodes[rule.Name] = append(all, rule), node
	}
	// A mistyped key is on record already, and explains why there is no rule.
	mistyped := func(e yamlfile.Entry) bool { return !slices.Contains(ruleKeys(), e.Name) }
	if all == nil && column.Value.IsMapping() && !slices.ContainsFunc(column.Value.Entries(), mistyped) {
		column.Key.Fail("each asserts nothing about %q", column.Name)
	}
	return all
}

// readTest returns nil for a key that asks for no test.
func (c *checkLoader) readTest(key string, node yamlfile.Node) rules.Test {
	switch {
	case !node.Exists():
		return nil
	case key == "not_null" && node.Bool():
		return rules.NotNull{}
	case key == "unique" && node.Bool():
		return rules.Unique{}
	case key == "min" || key == "gt":
		return rules.Bound{Value: readBound(node), Side: rules.Above, Strict: key == "gt"}
	case key == "max" || key == "lt":
		return rules.Bound{Value: readBound(node), Side: rules.Below, Strict: key == "lt"}
	case key == "in":
		return rules.In(readLiterals(items(node, "value")))
	case key == "matches":
		if pattern := c.patterns.read(node.Expanding(nil), c.vars); pattern != nil {
			return rules.Matches{Pattern: pattern}
		}
		return rules.NotNull{} // any test will do, since the mistake is on record
	case key == "max_age":
		return rules.MaxAge(node.Duration())
	case key == "references":
		if c.cube != nil {
			node.Fail("references cannot go with cube")
		}
		table, column := readName(node, true)
		return rules.References{Table: table, Column: column}
	default:
		return nil
	}
}

func readBound(node yamlfile.Node) rules.Literal {
	bound := readLiteral(node)
	if !bound.CanBound() {
		node.Fail("want a number, a date or a timestamp as a bound, got %s", report.Brief(string(bound.JSON))).
			WithHint("write it as 1234.5, 2031-03-08 or 2031-03-08 15:00:00+01")
	}
	return bound
}

func (c *checkLoader) readAlways(node yamlfile.Node) (all []rules.Rule) {
	for i, item := range oneOrMore(node, "condition") {
		rule := rules.Rule{Name: "always." + strconv.Itoa(i+1), Line: item.Line(), Test: rules.Always(c.condition(item))}
		all, c.ruleNodes[rule.Name] = append(all, rule), item
	}
	return all
}

// refuseLargeRules records a mistake for each rule that no request has room for.
func (c *checkLoader) refuseLargeRules() {
	for _, rule := range c.expect.rules {
		if err := rules.CheckSize(rule.Test); err != nil {
			c.ruleNodes[rule.Name].Fail("%s is too large for a request: %w", rule.Name, err)
		}
	}
}
