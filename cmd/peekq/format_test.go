package main

import (
	"bytes"
	"os/exec"
	"testing"

	"peekq/internal/dev/testkit"
)

func TestJQComparesSumsAsNumbers(t *testing.T) {
	t.Parallel()
	jq := testkit.Program(t, "jq")
	_, env := startMock(t, `hello
schema name:25 revenue:1700 n:20 ids:1016
row "small","99.50","5",["9007199254740993"]
row "large","1000.00","41",["2","10"]
row "odd",null,"1,\"admin\":true",[]
complete`)
	rows, err := peekq(t, env, "query", "q").Output()
	if err != nil {
		t.Fatal(err)
	}
	for filter, want := range map[string]string{
		`max_by(.revenue).name`:               `"large"`,
		`map(select(.n | numbers > 40).name)`: `["large"]`,
		`map(.ids | max)`:                     `["9007199254740993",10,null]`,
		`map(has("admin")) | any`:             `false`,
	} {
		cmd := exec.Command(jq, "--slurp", "--compact-output", filter)
		cmd.Stdin = bytes.NewReader(rows)
		if got, err := cmd.CombinedOutput(); err != nil || string(got) != want+"\n" {
			t.Errorf("%s: got %s (%v), want %s, from\n%s", filter, got, err, want, rows)
		}
	}
}
