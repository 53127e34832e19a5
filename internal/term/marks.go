package term

// The marks that peekq puts in any text for a person. Like a locale, they
// follow the user's font, and so are the same for the whole process.
var (
	Ellipsis  = "…"          // marks a cut, in one column
	Separator = " · "        // stands between the parts of a footer
	Spinner   = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏" // a character for each frame
)

// UseASCIIMarks is for a font that has nothing else. Call it before any output starts.
func UseASCIIMarks() { Ellipsis, Separator, Spinner = "~", " | ", `|/-\` }
