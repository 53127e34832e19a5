package yamlfile

// maxEstimate limits the values that the parser may build, at a few hundred bytes each.
// A value that is written takes two bytes, so no list within MaxBytes reaches the
// limit. It takes keys without values, as in {a,b,c}.
const maxEstimate = 600_000

// estimateValues counts the keys and values that the punctuation of text begins.
// It runs before the parser, and so takes what is in quotes and comments for YAML too.
func estimateValues(text []byte) (values int64) {
	const item, pair = 1, 2
	open := []byte{0} // the brackets around this place, after one for none
	for i, c := range text {
		inside := open[len(open)-1]
		endsWord := i+1 == len(text) || text[i+1] <= ' '
		switch {
		case c == '[':
			open, values = append(open, c), values+item
		case c == '{':
			open, values = append(open, c), values+pair
		case c == ']' && inside == '[', c == '}' && inside == '{':
			open = open[:len(open)-1]
		case c == ',' && inside == '[', c == '-' && endsWord:
			values += item
		case inside == '{': // its commas count its pairs
			if c == ',' {
				values += pair
			}
		case c == ':' && endsWord, c == '?' && (endsWord || inside == '['):
			values += pair
		}
	}
	return values
}
