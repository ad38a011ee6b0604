// Package cli is the command line. Each command has a file, whose init calls register.
//
//   - cli.go, argparse.go, errors.go: the commands' table, Ansible's way with arguments, and how errors end the program.
//   - flags_*.go: the flags that several commands share.
//   - project.go, run_start.go, interrupt.go, ending.go: opening a project, and a run's start, signals and end.
//   - python.go, python_fetch.go: what the commands that approve Python share.
//   - output.go, callbacks.go, formats.go, stdout.go, prompt.go: where events go, and the terminal.
package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/report"
	"github.com/wasible/wasible/internal/generation"
)

// app is what every command works with. Its config is loaded before RunE is called.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	config         *config.Config
	generation     generation.Generation
	verbosity      int
	log            *report.Log
	secrets        redact.Set
	output         *output // of the run, if there is one
	progress       *report.Progress
	interrupts     *interrupts     // set along with output
	runEnded       <-chan struct{} // nil before a run begins

	// What the command was given, which no plugin may replace.
	given, passwordFiles []string

	warned sync.Map
}

type command struct {
	link  string
	build func(*app) *cobra.Command
}

var commands []command

// register adds a command. Called through a link of the given name, if that is not "", the binary is that command.
func register(link string, build func(*app) *cobra.Command) {
	commands = append(commands, command{link, build})
}

func subcommand(use, short string, args cobra.PositionalArgs, run func([]string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(_ *cobra.Command, args []string) error { return run(args) }}
}

// exitStatus ends the program with a status and no further message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a mistake in the arguments, which is shown with the command's usage.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs a command line, whose first word is the program, and returns the exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: checked(stdout), stderr: stderr}
	root := a.rootCommand(filepath.Base(args[0]))
	root.SetIn(stdin)
	root.SetOut(a.stdout)
	root.SetErr(stderr)

	cmd, words, err := spellOut(root, args[1:])
	if err == nil {
		root.SetArgs(words)
		cmd, err = root.ExecuteC()
	}
	return a.conclude(cmd, err)
}

func (a *app) rootCommand(program string) *cobra.Command {
	root := &cobra.Command{Use: "wasible", Short: "Run Ansible playbooks, with every plugin in a WebAssembly sandbox"}
	for _, c := range commands {
		if c.link == program {
			root = c.build(a)
			root.Use = program + strings.TrimPrefix(root.Use, root.Name())
			break
		}
		root.AddCommand(c.build(a))
	}
	root.SilenceErrors, root.SilenceUsage = true, true
	root.CompletionOptions.DisableDefaultCmd = root.Name() != "wasible"
	root.PersistentFlags().CountVarP(&a.verbosity, "verbose", "v", "say more; repeat it for more still")
	root.PersistentFlags().Bool("version", false, "show the version and the settings file, and exit")
	root.PersistentFlags().BoolP("help", "h", false, "show this help and exit")
	a.prepare(root)
	return root
}

// prepare makes cmd and those below it load the settings first, and honour --version whatever else is missing.
func (a *app) prepare(cmd *cobra.Command) {
	checkArgs, run := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) (err error) {
		showVersion, _ := cmd.Flags().GetBool("version")
		switch {
		case showVersion:
		case run == nil && len(args) > 0:
			return usagef("unknown command %q; choose from %s", args[0], subcommandNames(cmd))
		case run == nil:
			return usagef("a command is required; choose from %s", subcommandNames(cmd))
		case checkArgs != nil:
			err = checkArgs(cmd, args)
		}
		if err == nil {
			err = a.loadConfig()
		}
		if err == nil && showVersion {
			a.printVersion(cmd.Root().Name())
			return exitStatus(0)
		}
		return err
	}
	if run == nil {
		cmd.Run = func(*cobra.Command, []string) {} // else cobra would skip Args
	}
	for _, sub := range cmd.Commands() {
		a.prepare(sub)
	}
}

func subcommandNames(cmd *cobra.Command) string {
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	return strings.Join(names, ", ")
}

func (a *app) loadConfig() (err error) {
	a.config, err = config.Load()
	if err != nil {
		return err
	}
	if path := a.config.String("DEFAULT_LOG_PATH"); path != "" {
		a.log, err = report.OpenLog(path)
		if err != nil {
			a.warn("nothing will be logged: " + err.Error())
		}
	}
	a.verbosity += a.config.Int("DEFAULT_VERBOSITY")
	for _, warning := range a.config.Warnings {
		a.warn(warning)
	}
	return a.chooseGeneration()
}

// warn prints each different warning once. It is safe for concurrent use.
func (a *app) warn(message string) {
	_, repeated := a.warned.LoadOrStore(message, true)
	if !repeated {
		a.complain("[WARNING]: " + message)
	}
}

// println prints text, and a line break unless it ends with one. Any text may hold a manifest's, so it is made harmless.
func (a *app) println(text string) error { return a.printExactly(report.Harmless(text)) }

// printExactly is println for the content of one of the operator's own files.
func (a *app) printExactly(text string) error {
	release := a.takeScreen()
	defer release()
	_, err := fmt.Fprintln(a.stdout, strings.TrimSuffix(text, "\n"))
	return err
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
