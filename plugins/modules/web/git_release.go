package web

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/protocol"
)

func (c *checkout) verify() error {
	command := "verify-commit"
	if c.isTag() && c.refs["refs/tags/"+c.version+"^{}"] != "" {
		command = "verify-tag"
	}
	result, err := c.One(c.op(c.dest, true, command, "--raw", c.version))
	if err != nil {
		return err
	}
	out := program.Output{RC: result.RC, Stdout: string(result.Stdout), Stderr: string(result.Stderr)}
	if out.RC != 0 {
		return out.Fail(c.Task, `Failed to verify GPG signature of commit/tag "`+c.version+`"`)
	}
	var signer, primary string
	for line := range strings.Lines(out.Stderr) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[1] == "VALIDSIG" {
			signer, primary = fields[2], fields[len(fields)-1]
		}
	}
	allowed := c.Strings("gpg_allowlist")
	if len(allowed) == 0 || signer != "" && (slices.Contains(allowed, signer) || slices.Contains(allowed, primary)) {
		return nil
	}
	return out.Fail(c.Task, `The gpg_allowlist does not include the public key "`+signer+`" for this commit`)
}

func (c *checkout) archive() error {
	path := c.String("archive")
	if path == "" {
		return nil
	}
	format := map[string]string{"zip": "zip", "tar": "tar", "gz": "tar.gz", "tgz": "tgz"}[path[strings.LastIndexByte(path, '.')+1:]]
	if format == "" {
		return errors.New("Unable to get file extension from archive file name : " + path)
	}
	if c.Check {
		c.Changed()
		return nil
	}
	temp, err := c.One(protocol.Op{Op: protocol.OpTemp, Name: "git"})
	if err != nil {
		return err
	}
	staged := temp.Path + "/archive"
	if err := c.run("", "archive", "--format", format, "--output", staged, "--prefix="+c.String("archive_prefix"), c.version); err != nil {
		return errors.New("Failed to perform archive operation: " + err.Error())
	}
	sums, err := c.Do(checksumOp(staged, "sha1"), checksumOp(path, "sha1"))
	if err != nil || sums[0].Info.Checksum == sums[1].Info.Checksum {
		return err
	}
	c.Changed()
	_, err = c.Do(protocol.Op{Op: protocol.OpMkdir, Path: fileattr.Dir(path), Parents: true}, protocol.Op{Op: protocol.OpWrite, Path: path, From: staged})
	return err
}
