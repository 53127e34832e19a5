package xlsx

import (
	"fmt"
	"strings"
)

// style is an index into the workbook's list of cell formats, which is always the same.
type style int

const (
	general style = iota
	leftText
	wrappedText // of several lines, which a sheet otherwise runs together or hides
	rightText   // a number or time that a sheet would have changed
	leftHeading
	rightHeading
	boolean
	day
	clock
	clockMillis
	timestamp
	timestampMillis
	instant
	instantMillis
	decimals // and one more for each digit after the point, up to maxDigits

	styleCount = decimals + maxDigits + 1
)

// numberFormat is also as wide as the times that it formats, or a little wider.
func (s style) numberFormat() string {
	switch {
	case s < boolean:
		return ""
	case s == boolean: // or LibreOffice shows 1 and 0
		return `"TRUE";"TRUE";"FALSE"`
	case s < decimals:
		const stamp = "yyyy-mm-dd hh:mm:ss"
		return [...]string{"yyyy-mm-dd", "[hh]:mm:ss", "[hh]:mm:ss.000", stamp, stamp + ".000", stamp + `" UTC"`, stamp + `.000" UTC"`}[s-day]
	default: // General would drop the zero of 1.10, and round twelve digits to 1.23457E+11
		return strings.TrimSuffix("0."+strings.Repeat("0", int(s-decimals)), ".")
	}
}

func (s style) isText() bool { return leftText <= s && s <= rightHeading }

func styleSheet() string {
	const firstCustomFormat = 164
	var formats, cells strings.Builder
	for s := range styleCount {
		formatID, fontID := 0, 0
		if code := s.numberFormat(); code != "" {
			formatID = firstCustomFormat + int(s-boolean)
			fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, formatID, strings.ReplaceAll(code, `"`, "&quot;"))
		}
		if s == leftHeading || s == rightHeading {
			fontID = 1
		}
		fmt.Fprintf(&cells, `<xf numFmtId="%d" fontId="%d" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"`, formatID, fontID)
		if s.isText() {
			cells.WriteString(` quotePrefix="1"`) // so that =1+1 is still text after somebody has edited its cell
		}
		switch s {
		case rightText, rightHeading, boolean:
			cells.WriteString(` applyAlignment="1"><alignment horizontal="right"/></xf>`)
		case wrappedText:
			cells.WriteString(` applyAlignment="1"><alignment vertical="top" wrapText="1"/></xf>`)
		default:
			cells.WriteString("/>")
		}
	}
	const font = `<sz val="11"/><name val="Calibri"/>`
	return fmt.Sprintf(`<styleSheet xmlns="`+mainNamespace+`"><numFmts count="%d">%s</numFmts>`+
		`<fonts count="2"><font>`+font+`</font><font><b/>`+font+`</font></fonts>`+
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>`+
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>`+
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>`+
		`<cellXfs count="%d">%s</cellXfs>`+
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
		styleCount-boolean, &formats, styleCount, &cells)
}
