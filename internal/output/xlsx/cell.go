package xlsx

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"peekq/internal/result"
	"peekq/internal/result/value"
)

// maxDigits is how many significant digits a sheet keeps of a number.
const maxDigits = 15

// A sheet counts days from 1899-12-30. Excel believes in 1900-02-29 and other
// programs do not, so only later days mean the same to all.
const (
	secondsPerDay = 24 * 60 * 60
	unixEpochDay  = 25569
	firstDay      = 61      // 1900-03-01
	lastDay       = 2958465 // 9999-12-31
	// A sheet rounds to milliseconds, which from this time of day on would give the next day.
	roundsToMidnight = 24*time.Hour - time.Millisecond/2
)

// cell is a value as a sheet holds it.
type cell struct {
	style style
	text  []byte // text, the digits of a number, or true or false
}

func heading(column result.Column) cell {
	c := cell{style: leftHeading, text: []byte(column.Name)}
	if class := value.ClassOf(column.Type); class == value.Numeric || class == value.Instant || class == value.Bool || column.Type == result.Time {
		c.style = rightHeading
	}
	return c
}

// cellWriter turns a result's cells into a sheet's. Each is valid until the next.
type cellWriter struct {
	scratch, digits []byte
	numbersAsText   int
}

func (w *cellWriter) convert(raw result.Cell, t result.TypeID) cell {
	switch class := value.ClassOf(t); {
	case class == value.Instant:
		if at, ok := value.Time(raw); ok {
			midnight := at.Truncate(24 * time.Hour)
			if days, clock := midnight.Unix()/secondsPerDay+unixEpochDay, at.Sub(midnight); firstDay <= days && days <= lastDay && clock < roundsToMidnight {
				if t == result.Date && clock != 0 { // from a service that does not run in UTC
					t = result.TimestampTZ
				}
				return w.serial(days, clock, timeStyle(t, at.Nanosecond() != 0))
			}
		}
		return cell{style: rightText, text: value.Text(raw, t, &w.scratch)}
	case t == result.Time:
		at, ok := value.TimeOfDay(raw)
		if clock := time.Duration(at.UnixNano()); ok && (clock < roundsToMidnight || clock == 24*time.Hour) {
			return w.serial(0, clock, timeStyle(t, at.Nanosecond() != 0))
		}
		return cell{style: rightText, text: value.Text(raw, t, &w.scratch)}
	case class == value.Numeric || class == value.Other && raw.IsNumber():
		return w.number(raw, t)
	case class != value.JSON && (raw[0] == 't' || raw[0] == 'f'):
		return cell{style: boolean, text: raw}
	}
	text := value.Text(raw, t, &w.scratch)
	if bytes.IndexByte(text, '\n') >= 0 {
		return cell{style: wrappedText, text: text}
	}
	return cell{style: leftText, text: text}
}

// serial returns a time as a sheet counts it: in days, with the time of day as their fraction.
func (w *cellWriter) serial(days int64, clock time.Duration, s style) cell {
	w.digits = strconv.AppendFloat(w.digits[:0], float64(days)+clock.Seconds()/secondsPerDay, 'f', -1, 64)
	return cell{style: s, text: w.digits}
}

func timeStyle(t result.TypeID, millis bool) style {
	s := instant
	switch t {
	case result.Date:
		return day
	case result.Time:
		s = clock
	case result.Timestamp:
		s = timestamp
	}
	if millis {
		s++
	}
	return s
}

// number is a number if a sheet keeps its value, and otherwise text with every digit.
func (w *cellWriter) number(raw result.Cell, t result.TypeID) cell {
	text := raw.Text(&w.scratch)
	if n, ok := value.ParseNumber(text); !ok || n.IsInf() {
		return cell{style: rightText, text: text}
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	whole = bytes.TrimLeft(whole, "+-0")
	significant := bytes.TrimRight(fraction, "0")
	if len(whole) == 0 {
		significant = bytes.TrimLeft(significant, "0")
	}
	isFloat := t == result.Float4 || t == result.Float8
	fits := len(whole)+len(significant) <= maxDigits
	switch plain := bytes.IndexByte(text, 'e') < 0 && bytes.IndexByte(text, 'E') < 0; {
	case plain && fits && !isFloat && len(whole)+len(fraction) <= maxDigits:
		return cell{style: decimals + style(len(fraction)), text: text}
	case (isFloat || fits) && (plain && len(text) < 300 || inRange(raw)): // a sheet's numbers are floats too
		return cell{style: general, text: text}
	default:
		w.numbersAsText++
		return cell{style: rightText, text: text}
	}
}

// inRange reports whether Excel would neither refuse a number nor take it for zero.
func inRange(raw result.Cell) bool {
	f, _ := value.Float(raw)
	return math.Abs(f) >= 0x1p-1022 && math.Abs(f) < 1e308
}

// shown returns text that is as wide as the cell looks.
func (c cell) shown() []byte {
	const longestGeneral = len("-1.23457E+100")
	switch {
	case day <= c.style && c.style < decimals:
		return []byte(c.style.numberFormat())
	case c.style == general:
		return c.text[:min(len(c.text), longestGeneral)]
	default:
		return c.text
	}
}

// appendXML appends the rest of an element that has been written up to the end of its reference.
func (c cell) appendXML(dst []byte) []byte {
	if c.style != general {
		dst = strconv.AppendInt(append(dst, `" s="`...), int64(c.style), 10)
	}
	switch {
	case c.style == boolean && c.text[0] == 't':
		return append(dst, `" t="b"><v>1</v></c>`...)
	case c.style == boolean:
		return append(dst, `" t="b"><v>0</v></c>`...)
	case !c.style.isText():
		return append(append(append(dst, `"><v>`...), c.text...), "</v></c>"...)
	}
	dst = append(dst, `" t="inlineStr"><is><t`...)
	if len(c.text) > 0 && (c.text[0] <= ' ' || c.text[len(c.text)-1] <= ' ') {
		dst = append(dst, ` xml:space="preserve"`...)
	}
	return append(appendText(append(dst, '>'), c.text), "</t></is></c>"...)
}

// appendText appends text as ST_Xstring, which spells what XML cannot hold as
// _x001B_, and so has to spell the underscore of any such text likewise.
func appendText(dst, text []byte) []byte {
	done := 0
	for i, b := range text {
		if b > '_' && b != 0xef || b >= ' ' && b < '_' && b != '<' && b != '>' && b != '&' || b == '\n' || b == '\t' {
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if b == '_' && !looksEscaped(text[i:]) || b == 0xef && r < 0xfffe {
			continue
		}
		dst, done = append(dst, text[done:i]...), i+size
		switch b {
		case '<':
			dst = append(dst, "&lt;"...)
		case '>':
			dst = append(dst, "&gt;"...)
		case '&':
			dst = append(dst, "&amp;"...)
		default:
			dst = fmt.Appendf(dst, "_x%04X_", r)
		}
	}
	return append(dst, text[done:]...)
}

// looksEscaped ignores the closing underscore, which may yet come from the escape of the next character.
func looksEscaped(text []byte) bool {
	return len(text) > len("_x0000") && text[1] == 'x' && len(bytes.TrimLeft(text[2:6], "0123456789abcdefABCDEF")) == 0
}

func utf16Length(text []byte) (n int) {
	for _, r := range string(text) {
		n += utf16.RuneLen(r)
	}
	return n
}
