package remote

import (
	"bytes"
	"context"
)

// A feed shows what a command prints while it runs. It leaves the shell's buffers as they are.
type feed struct {
	show     func(stderr bool, text string)
	errShown int
}

// follow shows both streams as they come, until standard output reaches a mark.
func (f *feed) follow(ctx context.Context, s *shell) error {
	for outShown := 0; f.show != nil; {
		out, marked := unmarked(s.outBuf[outShown:], s.nonce)
		err, _ := unmarked(s.errBuf[f.errShown:], s.nonce)
		outShown += f.pass(false, out)
		f.errShown += f.pass(true, err)
		if marked || s.out == nil {
			break
		}
		if err := s.fill(ctx); err != nil {
			return err
		}
	}
	return nil
}

// finish shows what is left of the command's whole standard error.
func (f *feed) finish(stderr []byte) { f.pass(true, stderr[min(f.errShown, len(stderr)):]) }

func (f *feed) pass(stderr bool, text []byte) int {
	if f.show != nil && len(text) > 0 {
		f.show(stderr, string(text))
	}
	return len(text)
}

// unmarked returns the output before a mark. With no mark in sight, it holds back what may be the start of one.
func unmarked(output, nonce []byte) (text []byte, marked bool) {
	text, _, marked = bytes.Cut(output, nonce)
	if marked {
		return text, true
	}
	return output[:max(bytes.LastIndexAny(output, "\r\n")+1, len(output)-len(nonce))], false
}
