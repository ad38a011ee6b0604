// Program is the executor as it runs on a managed host:
//
//	executor FOLDER SETTING...
//
// It is started in its own folder, and goes back to FOLDER. Without arguments it only shows that it can run.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/link"
)

func main() {
	if len(os.Args) == 1 {
		fmt.Println("wasible's executor. It runs only while wasible is connected, and may be removed at any time.")
		return
	}
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "wasible's executor:", err)
		os.Exit(1)
	}
}

func run(folder string, args []string) error {
	runtime.GOMAXPROCS(min(4, runtime.GOMAXPROCS(0))) // it is a guest on the host
	settings, err := link.ParseSettings(args)
	if err != nil {
		return err
	}
	program, err := filepath.Abs(os.Args[0])
	if err != nil {
		return err
	}
	if err := enter(folder); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), unix.SIGHUP, unix.SIGINT, unix.SIGTERM)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), unix.SIGPIPE) // there is tidying to do when the connection has gone
	return link.Serve(ctx, settings, program, os.Stdin, os.Stdout)
}

// enter leaves, as Ansible does, a folder that the user whom we have become may not read.
func enter(folder string) (err error) {
	for _, dir := range []string{folder, os.Getenv("HOME"), "/tmp", "/"} {
		if err = unix.Access(dir, unix.R_OK); err == nil {
			if err = os.Chdir(dir); err == nil {
				return os.Setenv("PWD", dir)
			}
		}
	}
	return err
}
