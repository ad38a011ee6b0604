//go:build !linux

package local

import "errors"

func openTerminal() (ours, theirs stdio, err error) {
	return ours, theirs, errors.New("become on a terminal works locally only on Linux")
}
