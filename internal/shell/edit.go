package shell

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"peekq/internal/fault"
)

// edit opens the statement before \e, or else the last one, in the user's editor.
// What is saved goes to the prompt, so that nothing runs unseen.
func (sh *shell) edit(ctx context.Context, file string) error {
	switch {
	case sh.reader == nil:
		return fault.New(fault.Usage, `\e needs a terminal`)
	case file != "":
		return sh.editFile(ctx, expand(file))
	case sh.statement.Ended:
		return sh.editText(ctx, sh.statement.SQL+";")
	default:
		return sh.editText(ctx, sh.statement.SQL)
	}
}

func (sh *shell) editText(ctx context.Context, text string) error {
	folder, err := os.MkdirTemp("", "peekq-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	file := filepath.Join(folder, "statement.sql")
	if err := os.WriteFile(file, []byte(text+"\n"), 0o600); err != nil {
		return err
	}
	return sh.editFile(ctx, file)
}

func (sh *shell) editFile(ctx context.Context, file string) error {
	// The variable may hold arguments, so a shell reads it. The file's name stays out of that text.
	editor := cmp.Or(sh.Getenv("VISUAL"), sh.Getenv("EDITOR"))
	cmd := exec.Command("sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "sh", file)
	if runtime.GOOS == "windows" {
		cmd = exec.Command("cmd", "/c", cmp.Or(editor, "notepad"), file)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = sh.In.File, sh.screen().File, sh.Err.File
	if err := sh.reader.Release(cmd.Run); err != nil {
		return fault.New(fault.Failed, "the editor failed: %w", err).WithHint("check VISUAL and EDITOR")
	}
	// A Ctrl-C that was meant for the editor has ended ctx too.
	saved, err := sh.ReadScript(context.WithoutCancel(ctx), file)
	sh.draft = strings.TrimRight(strings.ReplaceAll(saved.Text, "\r\n", "\n"), "\n")
	return err
}
