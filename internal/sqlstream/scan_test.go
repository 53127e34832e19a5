package sqlstream

import (
	"math/rand/v2"
	"strings"
	"testing"

	"peekq/internal/result"
)

func TestRunsOfNumbersAreReadAsJSONReadsThem(t *testing.T) {
	pieces := strings.Split("0,|7,|10,|255,|100,|1000000000,|0,|25,|9|0|,|1.5,|-1,| |é|]|:|/", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for seed := range 3000 {
		var run string
		for range 1 + seed%8 {
			run += pieces[random.IntN(len(pieces))]
		}
		agreeOnRow(t, []byte(`{"v":1,"type":"row","seq":0,"values":[1,[`+strings.Repeat("1,", seed%5)+run+`12,34,56,78]]}`))
	}
}

func FuzzAppendString(f *testing.F) {
	for _, seed := range []string{"", "plain text, long enough", `a","b`, "東京\xe6", `a\n`, "tab\there and there"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if got, want := AppendString([]byte("["), text), result.AppendString([]byte("["), text); string(got) != string(want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
