package output

import "peekq/internal/output/format"

// ForPerson reports whether the rows go to a terminal as a table or as vertical
// records, and with which style. Only then may AddText follow them.
func (o *Output) ForPerson() (style format.Options, ok bool) {
	if o.personStyle == nil {
		return style, false
	}
	return *o.personStyle, true
}

// AddText writes whole lines, which the caller has escaped, after a result's End.
func (o *Output) AddText(lines []byte) error {
	o.buffer.Bytes = append(o.buffer.Bytes, lines...)
	return o.finishWriting()
}
