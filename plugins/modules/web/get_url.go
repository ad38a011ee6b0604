package web

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func getURL(t *plugin.Task) error {
	defer describe(t)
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
	d.prepare(request, t.Bool("force") || expected != "" && d.info.Exists() && !d.intoFolder())
	if t.Check {
		request.HTTP.Method = "HEAD" // ftp: and file: URLs take no notice
	}
	start := time.Now()
	response, err := request.Send(t)
	if err != nil {
		return err
	}
	t.Set("elapsed", int(time.Since(start).Seconds()))
	if response.Status != 200 {
		return reportNoDownload(t, response)
	}
	if d.badTemp != nil {
		t.Result = value.NewDict("changed", false, "elapsed", t.Result.At("elapsed"))
		return d.badTemp
	}
	t.Set("msg", response.Message)
	if err := inspectDownload(d, response, algorithm); err != nil {
		return err
	}
	if t.Check {
		t.Set("changed", !d.info.Exists() || d.info.Checksum != d.fresh.Checksum)
		return nil
	}
	if err := keepDownload(d, expected); err != nil {
		return err
	}
	t.Set("status_code", nil)
	if strings.HasPrefix(response.URL, "http") {
		t.Set("status_code", response.Status)
	}
	return nil
}

func reportNoDownload(t *plugin.Task, response *webclient.Response) error {
	t.Result.Delete("checksum_dest")
	t.Result.Delete("checksum_src")
	if response.Status == -1 {
		return errors.New(response.Message)
	}
	t.Set("status_code", response.Status)
	if response.Status == 304 {
		t.Set("msg", response.Message)
		return nil
	}
	t.Set("response", response.Message)
	return errors.New("Request failed")
}

// downloadName takes the server's name only for an attachment, and leaves a URL's escapes as they are.
func downloadName(response *webclient.Response) (name string) {
	if disposition := response.Header("Content-Disposition"); strings.HasPrefix(disposition, "attachment;") {
		name = fileattr.Base(parameter(disposition, "filename"))
	}
	return cmp.Or(name, webclient.FileName(response.URL))
}

func inspectDownload(d *download, response *webclient.Response, algorithm string) error {
	d.name(downloadName(response))
	if err := d.decompress(response); err != nil {
		return err
	}
	if err := d.examine(algorithm); err != nil {
		return err
	}
	d.Result.Update(value.NewDict("dest", d.dest, "src", d.staged, "checksum_src", d.fresh.Checksum))
	path, info := d.dest, d.info
	if !info.Exists() {
		path = fileattr.Dir(d.dest)
		folder, err := d.One(checksumOp(path, ""))
		info = folder.Info
		if err != nil || !info.Exists() {
			return cmp.Or(err, errors.New("Destination "+path+" does not exist"))
		}
	}
	if !info.Writable {
		return errors.New("Destination " + path + " is not writable")
	}
	if d.info.Exists() {
		d.Set("checksum_dest", d.info.Checksum)
	}
	return nil
}

func keepDownload(d *download, expected string) error {
	if expected != "" && d.sum != expected {
		d.Set("changed", !d.info.Exists() || d.info.Checksum != d.fresh.Checksum) // as Ansible reports it, though here dest is left alone
		return errors.New("The checksum for " + d.dest + " did not match " + expected + "; it was " + d.sum + ".")
	}
	if err := d.install(); err != nil {
		return err
	}
	d.Set("md5sum", nil) // a host in FIPS mode has no MD5
	if summed, err := d.One(checksumOp(d.dest, "md5")); err == nil {
		d.Set("md5sum", summed.Info.Checksum)
	}
	return nil
}

// alreadyThere finishes the task without a request if dest has the checksum.
func alreadyThere(t *plugin.Task, algorithm, expected string) (bool, error) {
	d := &download{Task: t, spec: fileattr.Deferred(t), dest: t.String("dest")}
	found := d.spec.Inspect(d.dest, checksumOp(d.dest, algorithm), protocol.Op{Op: protocol.OpStat, Path: d.dest})
	if file := found[0].Info; !file.Exists() || file.Checksum != expected {
		return false, nil
	}
	if err := apart(t, func() error { return d.adjust(found[1].Info) }); err != nil {
		return true, err
	}
	t.Set("msg", "file already exists")
	if value.Truthy(t.Result.At("changed")) {
		t.Set("msg", "file already exists but file attributes changed")
	}
	return true, nil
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
	if address := strings.TrimSpace(sum); strings.Contains(address, "://") || webclient.LocalFile(address) != "" {
		if sum, err = fetchChecksum(t, address); err != nil {
			return "", "", err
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

func fetchChecksum(t *plugin.Task, address string) (string, error) {
	request, err := webclient.New(t, address)
	if err != nil {
		return "", err
	}
	request.Decompress = true
	response, err := request.Send(t)
	if err != nil {
		return "", err
	}
	if response.Status != 200 {
		t.Set("url", address)
		return "", cmp.Or(reportNoDownload(t, response), errors.New(response.Message))
	}
	name := cmp.Or(webclient.FileName(t.String("url")), "index.html")
	sum := listedChecksum(string(response.Body), name)
	if sum == "" {
		t.Result = value.NewDict("changed", false)
		return "", errors.New("Unable to find a checksum for file '" + name + "' in '" + webclient.Shown(address) + "'")
	}
	return sum, nil
}

// listedChecksum reads sha256sum's output, or a text that is only a checksum.
func listedChecksum(list, name string) string {
	if words := strings.Fields(list); len(words) == 1 {
		return words[0]
	}
	for line := range strings.Lines(list) {
		sum, file, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		file = strings.TrimLeft(file, " *")
		if file == name || strings.TrimLeft(file, "./") == name {
			return sum
		}
	}
	return ""
}
