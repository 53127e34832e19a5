package sqlstream

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"peekq/internal/result"
)

// anyJSON accepts every JSON text that JavaScript can write, lone surrogate
// escapes included. Callers check the raw bytes for UTF-8 themselves.
func anyJSON(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// strict reads the objects of one record or request. It keeps the first
// violation, so that its users read on and check once.
type strict struct {
	err     *ProtocolError
	unknown func(member string) // if set, hears of unknown members, which then are no violation
}

func (s *strict) fail(rule Rule, format string, args ...any) {
	if s.err == nil {
		s.err = violation(rule, format, args...)
	}
}

// parse reads text, which must be exactly one JSON object.
func (s *strict) parse(name string, text []byte) *object {
	o := &object{strict: s, name: name, members: map[string]result.Cell{}}
	dec := anyJSON(text)
	open, err := dec.ReadToken()
	if err == nil && open.Kind() != '{' {
		s.fail(RuleJSON, "want a JSON object, got %s", brief(text))
		return o
	}
	for err == nil && dec.PeekKind() != '}' {
		if len(o.members) == maxMembers {
			s.fail(RuleCapacity, "%s: peekq reads at most %d members, got more", name, maxMembers)
			return o
		}
		err = o.readMember(dec, text)
	}
	if err == nil {
		_, err = dec.ReadToken()
	}
	if err != nil {
		s.fail(RuleJSON, "want valid JSON: %s", describeSyntax(err))
	} else if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		s.fail(RuleJSON, "want one JSON value, got more after it")
	}
	return o
}

// describeSyntax drops the decoder's JSON pointer, which can be as long as the input.
func describeSyntax(err error) string {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return brief(syntax.Err.Error()) + " at its byte " + strconv.FormatInt(syntax.ByteOffset, 10)
	}
	return err.Error()
}

// readValue is dec.ReadValue, with a result that outlives the next call.
func readValue(dec *jsontext.Decoder, text []byte) (result.Cell, error) {
	value, err := dec.ReadValue()
	end := int(dec.InputOffset())
	return text[end-len(value) : end], err
}

// object holds the members that have not been taken yet. Taking one that is
// missing or mistyped is a violation, and gives a zero value.
type object struct {
	*strict
	name    string
	members map[string]result.Cell
}

func (o *object) readMember(dec *jsontext.Decoder, text []byte) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	key := token.String()
	if o.has(key) {
		o.fail(RuleMembers, "%s repeats the member %q", o.name, brief(key))
	}
	o.members[key], err = readValue(dec, text)
	return err
}

func (o *object) has(key string) bool { return o.members[key] != nil }

// rest lists the members not taken yet.
func (o *object) rest() []string { return slices.Sorted(maps.Keys(o.members)) }

// done treats every member not taken as unknown.
func (o *object) done() {
	for _, key := range o.rest() {
		if o.unknown == nil {
			o.fail(RuleUnknownMember, "%s has the unknown member %q", o.name, brief(key))
			return
		}
		o.unknown(o.name + "." + brief(key))
	}
}

// take returns a member whose value satisfies valid, and nil otherwise.
func (o *object) take(key, want string, valid func(result.Cell) bool) result.Cell {
	value := o.members[key]
	delete(o.members, key)
	switch {
	case o.err != nil:
	case value == nil:
		o.fail(RuleMembers, "%s lacks the member %q", o.name, key)
	case !valid(value):
		o.fail(RuleMembers, "%s.%s: want %s, got %s", o.name, brief(key), want, brief(value))
	default:
		return value
	}
	return nil
}

// null takes a member if it is null, and reports whether it did.
func (o *object) null(key string) bool {
	if !o.has(key) || !o.members[key].IsNull() {
		return false
	}
	delete(o.members, key)
	return true
}

func (o *object) text(key string) string {
	if value := o.take(key, "a string", result.Cell.IsString); value != nil {
		return value.String()
	}
	return ""
}

func (o *object) boolean(key string) bool {
	return string(o.take(key, "true or false", func(c result.Cell) bool { return c[0] == 't' || c[0] == 'f' })) == "true"
}

// number reads a member as JavaScript would, so that 1.0 and 1e0 are 1.
func (o *object) number(key, want string, valid func(float64) bool) (number float64) {
	o.take(key, want, func(c result.Cell) bool {
		parsed, err := strconv.ParseFloat(string(c), 64)
		if err != nil || parsed < 0 || !valid(parsed) {
			return false
		}
		number = math.Abs(parsed) // -0 is 0
		return true
	})
	return number
}

func (o *object) count(key string) int64 {
	return int64(o.number(key, "a non-negative safe integer", func(n float64) bool {
		return n <= MaxSafeInteger && n == math.Trunc(n)
	}))
}

func oneOf[T ~string](o *object, key string, values ...T) T {
	got := T(o.text(key))
	if !slices.Contains(values, got) {
		o.fail(RuleMembers, "%s.%s: want one of %q, got %q", o.name, key, values, brief(got))
	}
	return got
}

func isObject(c result.Cell) bool { return c[0] == '{' }
func isArray(c result.Cell) bool  { return c[0] == '[' }

func (o *object) child(key string) *object {
	return o.parse(o.name+"."+key, o.take(key, "an object", isObject))
}

// elements appends at most limit elements of an array member to dst, and
// returns how many the array has.
func (o *object) elements(key string, dst result.Row, limit int) (result.Row, int) {
	array := o.take(key, "an array", isArray)
	dec := anyJSON(array)
	_, err := dec.ReadToken()
	total := 0
	for ; err == nil && dec.PeekKind() != ']'; total++ {
		var element result.Cell
		if element, err = readValue(dec, array); total < limit {
			dst = append(dst, element)
		}
	}
	return dst, total
}
