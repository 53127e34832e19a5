package suite

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"peekq/internal/check/report"
	"peekq/internal/yamlfile"
)

const (
	maxPatternBytes = 8 << 10
	// maxPatternSteps limits the different patterns of a run together. A few bytes, such as \pL{1000}, can compile to megabytes.
	maxPatternSteps = 1_000_000
)

// patterns compiles each different pattern once.
type patterns struct {
	compiled map[patternKey]*regexp.Regexp // nil for one that was refused
	steps    int
}

type patternKey struct {
	text     string
	wildcard bool
}

// read returns the pattern at node, or records why there is none.
func (p *patterns) read(node yamlfile.Node, vars *variables) *regexp.Regexp {
	// Whoever writes .* means it. Any other pattern that matches anything is a slip, or has an empty variable.
	wildcard := strings.Trim(node.Code(), "^$") == ".*"
	text := vars.expandWith(node, regexp.QuoteMeta)
	if !node.IsScalar() || p.steps > maxPatternSteps { // the reason is on record
		return nil
	}
	key := patternKey{text, wildcard}
	if _, known := p.compiled[key]; !known {
		p.compiled[key] = p.compile(node, key)
	}
	return p.compiled[key]
}

func (p *patterns) compile(node yamlfile.Node, key patternKey) *regexp.Regexp {
	if len(key.text) > maxPatternBytes {
		node.Fail("matches: a pattern of %d bytes, over the limit of %d", len(key.text), maxPatternBytes)
		return nil
	}
	tree, err := syntax.Parse(key.text, syntax.Perl)
	if err != nil {
		p.steps += len(key.text) // a refusal costs time too
		node.Fail("matches: %s", report.Brief(err.Error())).WithHint("the syntax is RE2's, without look-around or back-references")
		return nil
	}
	switch p.steps += max(steps(tree), len(key.text)); {
	case p.steps > maxPatternSteps:
		node.Fail("matches: the patterns so far expand past the limit of %d steps", maxPatternSteps).
			WithHint("write + or * for a long repetition, and test lengths in the SQL")
	case !key.wildcard && matchesAnything(tree):
		node.Fail("matches: the pattern %q would match anything", report.Brief(key.text)).
			WithHint("a match of no characters counts, unless the pattern has both ^ and $")
	default:
		return regexp.MustCompile(key.text) // it has been parsed
	}
	return nil
}

// steps estimates the size of a compiled pattern, in which every repetition is written out.
func steps(re *syntax.Regexp) int {
	size := 1 + len(re.Rune)
	if re.Op == syntax.OpCharClass {
		const boundsPerStep = 8
		size = 1 + len(re.Rune)/boundsPerStep
	}
	for _, sub := range re.Sub {
		size += steps(sub)
	}
	return min(size*max(1, re.Min, re.Max), maxPatternSteps+1)
}

// matchesAnything reports whether re matches no characters at the start of every text, or at its end.
func matchesAnything(re *syntax.Regexp) bool {
	return matchesEmpty(re, syntax.OpBeginText, syntax.OpBeginLine) || matchesEmpty(re, syntax.OpEndText, syntax.OpEndLine)
}

// matchesEmpty reports whether re matches no characters at a place where only the given anchors hold.
func matchesEmpty(re *syntax.Regexp, anchors ...syntax.Op) bool {
	empty := func(sub *syntax.Regexp) bool { return matchesEmpty(sub, anchors...) }
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpStar, syntax.OpQuest:
		return true
	case syntax.OpRepeat:
		return re.Min == 0 || empty(re.Sub[0])
	case syntax.OpConcat:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !empty(sub) })
	default:
		return slices.Contains(anchors, re.Op) || slices.ContainsFunc(re.Sub, empty)
	}
}
