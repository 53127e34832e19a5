// Package gaq is a client for Atoti's Continuous GAQ REST API. Subscriber.Follow and
// Subscriber.Replay turn a stream of messages into whole updates, and a view.View applies them.
package gaq

import (
	"slices"
	"strconv"
	"strings"

	"peekq/internal/fault"
	"peekq/internal/gaq/arrowjson"
	"peekq/internal/human"
	"peekq/internal/result"
)

// Keys of a message's schema metadata.
const (
	keyPublisher      = "publisherId"
	keyQuery          = "queryId"
	keyBranch         = "branchId"
	keyEpoch          = "epochId"
	keyVersion        = "version"
	keyFullRefresh    = "fullRefresh"
	keyTablesInUpdate = "tablesInUpdate"
	keyError          = "error"
)

const majorVersion = "1"

// Message is one Arrow stream with its metadata understood.
type Message struct {
	*arrowjson.Table
	publisherID, queryID string
	failure              *Failure // if set, nothing below is

	branch      string
	epoch       int64
	FullRefresh bool
	half        bool // one of the two streams of its epoch
}

func violation(format string, args ...any) *fault.Error {
	return fault.New(fault.Protocol, format, args...)
}

func readMessage(r *arrowjson.Reader) (*Message, error) {
	table, err := r.Next()
	if err != nil {
		return nil, err
	}
	meta := table.Metadata
	if version, ok := meta.Get(keyVersion); ok {
		if major, _, _ := strings.Cut(version, "."); major != majorVersion {
			return nil, violation("want stream version %s.x, got %.40q", majorVersion, version).
				WithHint("this server needs a newer peekq")
		}
	}
	m := &Message{Table: table}
	m.publisherID, _ = meta.Get(keyPublisher)
	m.queryID, _ = meta.Get(keyQuery)
	m.branch, _ = meta.Get(keyBranch)
	if text, ok := meta.Get(keyError); ok {
		m.failure = parseFailure(text)
		if m.queryID == "" {
			m.queryID = m.failure.queryID
		}
		return m, nil
	}
	epoch, _ := meta.Get(keyEpoch)
	if m.epoch, err = strconv.ParseInt(epoch, 10, 64); err != nil {
		return nil, violation("want an integer for %s, got %.40q", keyEpoch, epoch)
	}
	// Servers from before deltas send neither key.
	delta, err := choice(meta, keyFullRefresh, "true", "false")
	if err != nil {
		return nil, err
	}
	m.FullRefresh = !delta
	m.half, err = choice(meta, keyTablesInUpdate, "1", "2")
	return m, err
}

// choice reports whether a key with two possible values has the other one rather than the usual.
func choice(meta arrowjson.Metadata, key, usual, other string) (bool, error) {
	value, ok := meta.Get(key)
	if ok && value != usual && value != other {
		return false, violation("want %s or %s for %s, got %.40q", usual, other, key, value)
	}
	return value == other, nil
}

func (m *Message) carries(measure string) bool {
	return slices.ContainsFunc(m.Columns, func(c arrowjson.Column) bool { return c.Name == measure })
}

func (m *Message) String() string {
	kind := "delta"
	if m.FullRefresh {
		kind = "full refresh"
	}
	return "the " + kind + " of epoch " + strconv.FormatInt(m.epoch, 10)
}

// ColumnNames lists columns in an error's text.
func ColumnNames(columns []result.Column) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return "[" + human.List(names) + "]"
}
