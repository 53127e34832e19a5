package output

import (
	"fmt"
	"slices"

	"peekq/internal/human"
	"peekq/internal/output/chart"
	"peekq/internal/output/format"
	"peekq/internal/output/xlsx"
	"peekq/internal/term"
)

// Formats lists every value of Options.Format.
func Formats() []format.Name { return append(slices.Clone(format.Names), format.XLSX, format.Chart) }

// newEncoder returns the encoder for rows that go to stream.
func newEncoder(name format.Name, style format.Options, stream term.Stream, out *format.Buffer) format.Encoder {
	switch name {
	case format.XLSX:
		return xlsx.New(style, out)
	case format.Chart:
		_, height := stream.Size()
		return chart.New(style, height, out)
	default:
		return format.New(name, style, out)
	}
}

// Note tells the user what the format had to change. It is empty if that was nothing.
func (o *Output) Note() string {
	if o.refusal != nil {
		return "" // nothing was written
	}
	if format.WasTooWide(o.encoder) {
		return `too wide for a table; --browse (\browse in the shell) scrolls sideways`
	}
	if e, ok := o.encoder.(format.Guard); ok && e.Guarded() > 0 {
		return fmt.Sprintf("guarded %s that a spreadsheet would run as a formula; --exact turns this off", human.Count(int64(e.Guarded()), "cell"))
	}
	if e, ok := o.encoder.(*xlsx.Encoder); ok && e.NumbersAsText() > 0 {
		return fmt.Sprintf("wrote %s as text, since a sheet keeps only 15 digits; to calculate with such a column, round it or cast it to float8",
			human.Count(int64(e.NumbersAsText()), "number"))
	}
	return ""
}
