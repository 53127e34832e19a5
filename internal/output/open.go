package output

import (
	"cmp"
	"context"
	"os"
	"os/exec"

	"peekq/internal/fault"
	"peekq/internal/output/format"
	"peekq/internal/safefile"
	"peekq/internal/term"
)

// Options say where a result goes, and in what form.
type Options struct {
	Stdout, Stderr term.Stream
	// Abort is called when the output is of no more use, so that the request
	// closes even if no further row arrives. It ends Open's context.
	Abort context.CancelCauseFunc

	Path   string      // a file to replace at the commit, in place of Stdout
	Format format.Name // empty means table on a terminal and jsonl elsewhere
	Style  format.Options
	Color  term.ColorMode
	Atomic bool      // show nothing before the commit
	Pager  *exec.Cmd // not yet started; used only if the rows go to a terminal
	Viewer Viewer    // if set, it takes the rows, and Path and Format do not apply
	// MayCut says whether a truncated result may replace the file at Path. If it is nil, none may.
	MayCut func(truncation error) bool
	// Chatty means that others write to Stderr meanwhile, so that there can be no
	// status line, and no telling which lines to erase.
	Chatty bool
}

// notUTF8 ends the void line of csv and tsv. With one column, a loader would take any valid text for a row.
const notUTF8 = "\xff"

// Open returns an Output. Once ctx ends, no call on it
// blocks for long, except on a pager that the user has not left.
func Open(ctx context.Context, opts Options) (*Output, error) {
	if opts.Viewer != nil {
		return openViewer(ctx, opts)
	}
	stream := opts.Stdout
	var file *safefile.File
	if opts.Path != "" {
		var err error
		if file, err = safefile.Create(ctx, opts.Path, safefile.Usual); err != nil {
			return nil, err
		}
		stream = term.Stream{}
		if direct := file.Direct(); direct != nil {
			stream = term.NewStream(direct, opts.Stdout.Dumb)
		}
	}

	o := &Output{ctx: ctx, binary: opts.Format == format.XLSX}
	if o.binary && stream.Terminal {
		if file != nil {
			file.Discard()
		}
		return nil, fault.New(fault.Usage, "a workbook cannot be shown on a terminal").WithHint("name a file for it, such as rows.xlsx, with -o")
	}
	o.streams = !opts.Atomic && !o.binary && stream.File != nil && !stream.IsRegular()
	o.status = startStatus(opts.Stderr, !opts.Chatty, !o.streams)
	style, mayBlock := opts.Style, true
	style.Terminal, style.Color = stream.Terminal, opts.Color.On(stream)
	style.Width, _ = stream.Size()
	o.window, o.width = stream, style.Width
	switch {
	case stream.File == nil:
		o.destination, mayBlock = replaceDestination{file}, false
		o.replaced, o.mayCut = opts.Path, opts.MayCut
	case stream.IsRegular():
		o.destination, mayBlock = &fileDestination{file: stream.File}, false
	case stream.Terminal && opts.Pager != nil:
		style.Color = opts.Color == term.ColorAlways // a pager may show the codes as text
		if opts.Format != format.Chart {             // the pager gets the whole table, to scroll sideways
			style.Width, o.window = 0, term.Stream{}
		}
		// Close waits for the pager anyway, so a write may too: the void line then always follows it.
		o.destination, mayBlock = &pagerDestination{cmd: opts.Pager, abort: opts.Abort, status: o.status}, false
	case stream.Terminal:
		o.destination = newTerminalDestination(ctx, stream, o.status, !opts.Chatty)
	default:
		o.destination = &pipeDestination{file: stream.File, status: o.status}
		term.WatchPipe(ctx, stream.File, opts.Abort)
	}
	if stream.File != nil && !o.streams {
		o.destination = &heldDestination{ctx: ctx, target: o.destination}
	}
	if file != nil && stream.File != nil {
		o.destination = directDestination{o.destination, file}
	}

	var blocking *os.File
	if mayBlock {
		blocking = stream.File
	}
	o.writer = newWriter(ctx, o.destination, blocking, opts.Abort)
	fallback := format.JSONL
	if stream.Terminal {
		fallback = format.Table
	}
	o.buffer.Drain = o.drain
	name := cmp.Or(opts.Format, fallback)
	if !stream.Terminal && (name == format.CSV || name == format.TSV) {
		o.voidEnd = notUTF8
	}
	if stream.Terminal && name == format.Table && !style.Exact {
		o.personStyle = &style
	}
	o.encoder = newEncoder(name, style, stream, &o.buffer)
	return o, nil
}
