package demo

import (
	"cmp"
	"crypto/md5"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/stats"

	"peekq/internal/server"
)

// call is one call of a function, none of whose arguments is NULL.
type call struct {
	sqlite3.Context
	args []sqlite3.Value
	db   *database
}

// fail keeps the error beside SQLite, which would lose its code.
func (c call) fail(code, format string, args ...any) {
	c.db.failure = server.Failure(code, format, args...)
	c.ResultError(c.db.failure)
}

// addFunctions gives SQLite the functions of PostgreSQL that people reach for first.
func (db *database) addFunctions() error {
	constant := func(text string) func(call) { return func(c call) { c.ResultText(text) } }
	onText := func(change func(string) string) func(call) {
		return func(c call) { c.ResultText(change(c.args[0].Text())) }
	}
	errs := []error{
		stats.Register(db.Conn),
		db.CreateFunction("random", 0, 0, func(ctx sqlite3.Context, _ ...sqlite3.Value) { ctx.ResultFloat(rand.Float64()) }),
		db.CreateFunction("greatest", -1, sqlite3.DETERMINISTIC, extreme(1)),
		db.CreateFunction("least", -1, sqlite3.DETERMINISTIC, extreme(-1)),
	}
	for _, f := range []struct {
		name string
		args int
		run  func(call)
	}{
		{"now", 0, func(c call) { c.resultTime(db.now) }},
		{"to_timestamp", 1, func(c call) { c.resultTime(time.UnixMicro(int64(c.args[0].Float() * 1e6))) }},
		{"date_trunc", 2, dateTrunc},
		{"date_part", 2, datePart},
		{"to_char", 2, toChar},

		{"lower", 1, onText(strings.ToLower)}, // SQLite's own know only ASCII
		{"upper", 1, onText(strings.ToUpper)},
		{"initcap", 1, onText(initcap)},
		{"reverse", 1, onText(reverse)},
		{"md5", 1, onText(func(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) })},
		{"left", 2, func(c call) { runes, n := counted(c); c.ResultText(string(runes[:n])) }},
		{"right", 2, func(c call) { runes, n := counted(c); c.ResultText(string(runes[len(runes)-n:])) }},
		{"lpad", 2, pad(true)},
		{"lpad", 3, pad(true)},
		{"rpad", 2, pad(false)},
		{"rpad", 3, pad(false)},
		{"repeat", 2, repeat},
		{"split_part", 3, splitPart},
		{"starts_with", 2, func(c call) { c.ResultBool(strings.HasPrefix(c.args[0].Text(), c.args[1].Text())) }},
		{"substr", 2, substring},
		{"substr", 3, substring},
		{"substring", 2, matchingPart},
		{"substring", 3, substring},
		{"regexp", 2, matches(func(_ call, pattern string) string { return pattern })},
		{"like", 2, matches(likeExpression)}, // SQLite's own ignores case, and has no escape character
		{"like", 3, matches(likeExpression)},

		{"round", 2, round},
		{"mod", 2, func(c call) { divide(c, "%") }},
		{"sqrt", 1, partial("square root", math.Sqrt)},
		{"ln", 1, partial("logarithm", math.Log)},
		{"log", 1, partial("logarithm", math.Log10)},

		{"version", 0, constant("peekq's demo, on SQLite")},
		{"current_database", 0, constant("demo")},
		{"current_schema", 0, constant("public")},
		{"current_schemas", 1, func(c call) { c.ResultText(`["public"]`); c.ResultSubtype(jsonSubtype) }},

		// The translation calls these.
		{"add_interval", 3, addInterval},
		{"as_number", 1, numberInText},
		{"divide", 3, func(c call) { divide(c, c.args[2].Text()) }},
		{"calculate_numeric", 3, func(c call) { calculateNumeric(c, c.args[2].Text()) }},
		{"round_to_even", 1, func(c call) { c.ResultFloat(math.RoundToEven(c.args[0].Float())) }},
		{"json_scalar_text", 1, jsonScalarText},
		{"as_regexp", 1, onText(goSyntax)},
		{"as_text", 1, asPlainText},
		{"as_text", 2, asNumericText},
		{"as_jsonb_text", 1, func(c call) { c.ResultText(jsonbText([]byte(c.args[0].Text()))) }},
		{"as_time_text", 1, asTimeText},
		{"as_time", 1, func(c call) { asInstant(c, c.time) }},
		{"as_local_time", 1, func(c call) { asInstant(c, c.localTime) }},
		{"as_date", 1, asDate},
		{"as_integer", 1, asInteger},
		{"as_float", 1, asFloat},
		{"as_numeric", 1, asNumeric},
		{"as_boolean", 1, asBoolean},
		{"as_truth_text", 1, func(c call) { c.ResultText(fmt.Sprint(c.args[0].Bool())) }},
	} {
		errs = append(errs, db.CreateFunction(f.name, f.args, sqlite3.DETERMINISTIC|sqlite3.RESULT_SUBTYPE, func(ctx sqlite3.Context, args ...sqlite3.Value) {
			if !slices.ContainsFunc(args, isNull) {
				f.run(call{ctx, args, db})
			}
		}))
	}
	return errors.Join(errs...)
}

// sqliteName returns what SQLite calls one of PostgreSQL's functions, or "".
func sqliteName(function string) string {
	switch function {
	case "char_length", "character_length":
		return "length"
	case "btrim":
		return "trim"
	case "strpos":
		return "instr"
	case "stddev":
		return "stddev_samp"
	case "variance":
		return "var_samp"
	case "bool_and":
		return "every"
	case "bool_or":
		return "some"
	case "to_json", "to_jsonb":
		return "json_quote"
	case "json_agg", "jsonb_agg", "array_agg":
		return "json_group_array"
	case "json_build_object", "jsonb_build_object":
		return "json_object"
	case "json_build_array", "jsonb_build_array":
		return "json_array"
	default:
		return ""
	}
}

func isNull(v sqlite3.Value) bool { return v.Type() == sqlite3.NULL }

// extreme returns greatest or least, which pass over NULL.
func extreme(sign int) sqlite3.ScalarFunction {
	return func(ctx sqlite3.Context, args ...sqlite3.Value) {
		args = slices.DeleteFunc(slices.Clone(args), isNull)
		if len(args) > 0 {
			ctx.ResultValue(slices.MaxFunc(args, func(a, b sqlite3.Value) int {
				if a.Type() == sqlite3.TEXT && b.Type() == sqlite3.TEXT {
					return sign * compareInstants([]byte(a.Text()), []byte(b.Text()))
				}
				return sign * cmp.Compare(a.Float(), b.Float())
			}))
		}
	}
}
