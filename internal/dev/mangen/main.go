// Command mangen writes peekq's man pages and shell completions into a folder, for the release packages.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"peekq/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: mangen FOLDER")
	}
	if err := generate(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func generate(dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cli.NewRootCommand()
	err := errors.Join(
		root.GenBashCompletionFileV2(filepath.Join(completions, "peekq.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "peekq.zsh")),
		root.GenFishCompletionFile(filepath.Join(completions, "peekq.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "peekq.ps1")),
	)
	root.DisableAutoGenTag = true
	keepLayout(root)
	return errors.Join(err, doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "peekq", Manual: "peekq manual"}, man))
}

// keepLayout fences the indented lines of help texts, which the generator would otherwise reflow as Markdown.
func keepLayout(cmd *cobra.Command) {
	cmd.Long = regexp.MustCompile(`(?m)(^  .*\n?)+`).ReplaceAllString(cmd.Long+"\n", "\n```\n$0```\n")
	for _, child := range cmd.Commands() {
		keepLayout(child)
	}
}
