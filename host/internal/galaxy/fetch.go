package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/wasible/wasible/host/internal/httpclient"
	"github.com/wasible/wasible/internal/origin"
)

const (
	maxRetries = 6
	maxPause   = 40 * time.Second
)

// passingStatuses mean a rate limit or a hiccup behind a proxy. 520 is Cloudflare's.
var passingStatuses = []int{http.StatusTooManyRequests, http.StatusBadGateway, 520}

// refusal is an answer other than 200 and 404.
type refusal struct {
	code               int
	status, retryAfter string
}

func (r *refusal) Error() string { return "HTTP " + r.status }

// isPassing reports whether another try may go better.
func isPassing(err error) bool {
	if refused, is := errors.AsType[*refusal](err); is {
		return slices.Contains(passingStatuses, refused.code)
	}
	network, is := errors.AsType[net.Error](err)
	return is && network.Timeout() || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}

// fetch hands an answer's body to read, and tries again after a passing failure.
func (in *Installer) fetch(ctx context.Context, s *Server, address string, read func(io.Reader) error) error {
	for retry := 0; ; retry++ {
		err := in.fetchOnce(ctx, s, address, read)
		if err == nil {
			return nil
		}
		err = fmt.Errorf("%s: %w", redact(address), err)
		if retry == maxRetries || !isPassing(err) {
			return err
		}
		pause := pauseAfter(err, retry)
		in.Warn(fmt.Sprintf("%v; trying again in %v", err, pause))
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func pauseAfter(err error, retry int) time.Duration {
	pause := time.Second << retry
	if refused, is := errors.AsType[*refusal](err); is {
		if seconds, err := strconv.ParseUint(refused.retryAfter, 10, 16); err == nil {
			pause = time.Duration(seconds) * time.Second
		}
	}
	return min(pause, maxPause)
}

// fetchOnce sends credentials only to the server that they are for.
func (in *Installer) fetchOnce(ctx context.Context, s *Server, address string, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return httpclient.WithoutURL(err)
	}
	client := in.Client
	if home, err := url.Parse(s.URL); err == nil && origin.Same(home, request.URL) {
		client = cmp.Or(s.Client, client)
		if s.Token != "" {
			request.Header.Set("Authorization", "Token "+s.Token)
		} else if s.Username != "" {
			request.SetBasicAuth(s.Username, s.Password)
		}
	}
	response, err := client.Do(request)
	if err != nil {
		return httpclient.WithoutURL(err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return read(response.Body)
	case http.StatusNotFound:
		return errNotFound
	}
	return &refusal{response.StatusCode, response.Status, response.Header.Get("Retry-After")}
}

// passOver warns of a server that fails, unless it is the only one: then its failure is the command's.
func (in *Installer) passOver(s *Server, of int, err error) {
	if of > 1 {
		in.Warn(fmt.Sprintf("Skipping Galaxy server %s: %v", redact(s.URL), err))
	}
}
