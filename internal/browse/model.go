package browse

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"peekq/internal/output/format"
)

// How often the screen takes in the rows that have arrived. It starts often, so that the first screen fills at once.
const (
	firstRefresh   = 2 * time.Millisecond
	longestRefresh = 50 * time.Millisecond
)

// model is the state of the screen.
type model struct {
	source        *Browser
	style         format.Options
	width, height int

	sheets   []*sheet
	current  int
	finished bool   // no more rows or results will come
	failure  string // see Browser

	job         *job
	prompt      *prompt // if the user is typing a text
	reader      *reader // if a cell or the help covers the rows
	sought      string  // the text that was last looked for
	message     string  // until the next key, click or scroll
	interrupted bool    // the user left by Ctrl-C
}

// job is work that grows with the result. It runs beside the screen, so that keys never wait for it.
type job struct {
	sheet  *sheet
	wanted arrangement
	search *search // nil if it only arranges
	cancel context.CancelFunc

	order order
	hit   hit
}

// refresh asks for the latest rows, and holds the time since the last one.
type refresh time.Duration

func newModel(source *Browser, style format.Options) *model {
	m := &model{source: source, style: style}
	m.receive()
	return m
}

func (m *model) sheet() *sheet { return m.sheets[m.current] }

func (m *model) receive() {
	var results []received
	results, m.finished, m.failure = m.source.snapshot()
	for i, r := range results {
		if i == len(m.sheets) {
			m.sheets = append(m.sheets, newSheet(r.table.Columns))
		}
		m.sheets[i].received = r
	}
}

func (m *model) Init() tea.Cmd { return func() tea.Msg { return refresh(firstRefresh / 2) } }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = max(msg.Width, 1), max(msg.Height, 1)
	case refresh:
		if m.receive(); !m.finished {
			delay := min(2*time.Duration(msg), longestRefresh)
			cmd = tea.Tick(delay, func(time.Time) tea.Msg { return refresh(delay) })
		}
	case *job:
		m.adopt(msg)
	case tea.KeyPressMsg:
		m.message = ""
		cmd = m.press(msg)
	case tea.PasteMsg:
		if m.prompt != nil {
			m.prompt.text += msg.Content
		}
	case tea.MouseWheelMsg:
		m.message = ""
		m.wheel(msg.Mouse())
	case tea.MouseClickMsg:
		m.message = ""
		m.click(msg.Mouse())
	}
	s := m.sheet()
	s.settle(m.bodyHeight())
	// A job for an arrangement that is still wanted may finish, or arriving rows would starve it.
	if s.outdated() && (m.job == nil || m.job.sheet != s || m.job.wanted != s.wanted) {
		cmd = tea.Batch(cmd, m.startJob(nil))
	}
	return m, cmd
}

// startJob brings the order up to date, and then runs the search, if there is one.
func (m *model) startJob(search *search) tea.Cmd {
	m.stopJob()
	s := m.sheet()
	ctx, cancel := context.WithCancel(context.Background())
	j := &job{sheet: s, wanted: s.wanted, search: search, cancel: cancel, order: s.order}
	m.job = j
	table, outdated := s.table, s.outdated()
	return func() tea.Msg {
		if outdated {
			j.order = arrange(ctx, &table, j.wanted)
		}
		if search != nil {
			j.hit = search.run(ctx, &table, &j.order)
		}
		return j
	}
}

func (m *model) stopJob() {
	if m.job != nil {
		m.job.cancel()
		m.job = nil
	}
}

// adopt takes the outcome of a job, unless that has been stopped.
func (m *model) adopt(j *job) {
	if j != m.job {
		return
	}
	m.stopJob()
	j.sheet.order = j.order
	switch {
	case j.search == nil:
	case !j.hit.found && j.sheet.state == complete:
		m.message = "not found: " + j.search.text
	case !j.hit.found:
		m.message = "not found in these rows: " + j.search.text
	default:
		j.sheet.row, j.sheet.column = j.hit.row, j.hit.column
		if j.hit.wrapped {
			m.message = "the search went on from the other end"
		}
	}
}

func (m *model) find(step int) tea.Cmd {
	if m.sought == "" {
		m.message = "/ starts a search"
		return nil
	}
	s := m.sheet()
	search := &search{text: m.sought, row: s.row, column: s.column, step: step}
	for _, c := range s.shown {
		search.columns = append(search.columns, c.index)
	}
	return m.startJob(search)
}
