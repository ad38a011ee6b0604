package web

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

func getURL(t *plugin.Task) error {
	t.Result.Update(value.NewDict("checksum_dest", nil, "checksum_src", nil, "dest", t.String("dest"), "elapsed", 0, "url", t.String("url")))
	algorithm, expected, err := expectedChecksum(t)
	if err != nil {
		return err
	}
	if expected != "" && !t.Bool("force") {
		if done, err := alreadyThere(t, algorithm, expected); done || err != nil {
			return err
		}
	}
	request, err := webclient.New(t, t.String("url"))
	if err != nil {
		return err
	}
	d, err := newDownload(t)
	if err != nil {
		return err
	}
	defer d.close()
	defer func() { fileattr.Describe(t, d.info) }()
	d.prepare(request, !t.Bool("force") && expected == "")
	if t.Check {
		request.HTTP.Method, request.Path = "HEAD", ""
	}
	start := time.Now()
	response, err := send(t, request)
	if err != nil {
		return err
	}
	t.Set("elapsed", int(time.Since(start).Seconds()))
	if response.Status == -1 {
		return errors.New(response.Message)
	}
	t.Set("status_code", response.Status)
	t.Set("msg", response.Message)
	switch {
	case response.Status == 304:
		return d.adjust()
	case response.Status != 200:
		t.Set("response", response.Message)
		return errors.New("Request failed")
	case t.Check:
		t.Changed()
		return nil
	}
	return keepDownload(d, response, algorithm, expected)
}

func keepDownload(d *download, response *webclient.Response, algorithm, expected string) error {
	if err := d.examine(response, algorithm); err != nil {
		return err
	}
	d.Result.Update(value.NewDict("dest", d.dest, "src", d.staged, "checksum_src", d.fresh.Checksum))
	if d.info.Exists() {
		d.Set("checksum_dest", d.info.Checksum)
	}
	if expected != "" && d.sum != expected {
		d.Changed() // as Ansible reports it, though here dest is left alone
		return errors.New("The checksum for " + d.dest + " did not match " + expected + "; it was " + d.sum + ".")
	}
	if err := d.install(); err != nil {
		return err
	}
	summed, err := d.One(checksumOp(d.dest, "md5"))
	if err == nil {
		d.Set("md5sum", summed.Info.Checksum)
	}
	return err
}

// alreadyThere finishes the task without a request if dest has the checksum.
func alreadyThere(t *plugin.Task, algorithm, expected string) (bool, error) {
	spec, err := fileattr.FromTask(t)
	if err != nil {
		return false, err
	}
	d := &download{Task: t, spec: spec, dest: t.String("dest")}
	if d.info = spec.Inspect(d.dest, checksumOp(d.dest, algorithm))[0].Info; !d.info.Exists() || d.info.Checksum != expected {
		return false, nil
	}
	err = d.adjust()
	if t.Set("msg", "file already exists"); value.Truthy(t.Result.At("changed")) {
		t.Set("msg", "file already exists but file attributes changed")
	}
	fileattr.Describe(t, d.info)
	return true, err
}

func expectedChecksum(t *plugin.Task) (algorithm, sum string, err error) {
	given := t.String("checksum")
	if given == "" && t.String("sha256sum") != "" {
		given = "sha256:" + t.String("sha256sum")
	}
	if given == "" {
		return "", "", nil
	}
	algorithm, sum, ok := strings.Cut(given, ":")
	if !ok {
		return "", "", errors.New("The checksum parameter has to be in format <algorithm>:<checksum>")
	}
	if !slices.Contains([]string{"md5", "sha1", "sha224", "sha256", "sha384", "sha512"}, algorithm) {
		return "", "", errors.New("Could not hash file '" + t.String("dest") + "' with algorithm '" + algorithm +
			"'. Available algorithms: md5, sha1, sha224, sha256, sha384, sha512")
	}
	if address := sum; strings.Contains(address, "://") {
		list, err := webclient.Get(t, address)
		if err != nil {
			return "", "", errors.New("Request failed for " + address + ": " + err.Error())
		}
		name := webclient.FileName(t.String("url"))
		if sum = listedChecksum(list, name); sum == "" {
			return "", "", errors.New("Unable to find a checksum for file '" + name + "' in '" + address + "'")
		}
	}
	sum = strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' {
			return r
		}
		return -1
	}, strings.ToLower(sum))
	if sum == "" || strings.Trim(sum, "0123456789abcdef") != "" {
		return "", "", errors.New("The checksum format is invalid")
	}
	return algorithm, sum, nil
}

// listedChecksum reads sha256sum's output, or a text that is only a checksum.
func listedChecksum(list, name string) string {
	if words := strings.Fields(list); len(words) == 1 {
		return words[0]
	}
	for line := range strings.Lines(list) {
		sum, file, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		if file = strings.TrimLeft(file, " *"); file == name || strings.TrimLeft(file, "./") == name {
			return sum
		}
	}
	return ""
}
