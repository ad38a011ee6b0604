//go:build !linux

package pty

import (
	"errors"
	"os"
)

// Open cannot open one here.
func Open() (ours, terminal *os.File, err error) {
	return nil, nil, errors.New("become on a terminal works locally only on Linux")
}
