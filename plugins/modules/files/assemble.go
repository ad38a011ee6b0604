package files

import (
	"bytes"
	"errors"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func assemble(t *plugin.Task) error {
	spec := fileattr.Deferred(t)
	reads, err := fragmentReads(t)
	if err != nil {
		return err
	}
	results, err := t.Do(reads...)
	if err != nil {
		return err
	}
	fragments := make([][]byte, len(reads))
	for i, result := range results {
		fragments[i] = result.Data
	}
	delimiter := unescape(t.String("delimiter"))
	if t.Bool("remote_src") {
		if delimiter != "" && !strings.HasSuffix(delimiter, "\n") {
			delimiter += "\n"
		}
		return assembleOnTarget(t, spec, fromBytes(joinFragments(fragments, delimiter)))
	}
	if delimiter != "" {
		delimiter += "\n" // here Ansible adds one even after another
	}
	return newDelivery(t, spec, fromBytes(joinFragments(fragments, delimiter))).sendAssembled()
}

func assembleOnTarget(t *plugin.Task, spec *fileattr.Spec, joined content) error {
	dest := t.String("dest")
	edited, err := spec.Edit(fileattr.Edit{
		Path: dest, ReplaceLink: !t.Bool("follow"), SpareTarget: !t.Bool("follow"), CreateEmpty: true,
		Change: func(string, bool) (string, error) { return string(joined.carry.Data), nil },
	})
	if err != nil {
		return err
	}
	t.Result.Update(value.NewDict("src", t.String("src"), "dest", dest, "checksum", joined.checksum, "md5sum", joined.md5, "msg", "OK"))
	if said := edited.Validation; edited.Written && t.String("validate") != "" {
		t.Set("validation", value.NewDict("rc", said.RC, "stdout", string(said.Stdout), "stderr", string(said.Stderr)))
	}
	if edited.Backup != "" {
		t.Set("backup_file", edited.Backup)
	}
	edited.Describe(t)
	return nil
}

func (d *delivery) sendAssembled() error {
	if err := d.locate(d.spec.Inspect(d.dest, d.queries()...)); err != nil {
		return err
	}
	if d.Diff && !d.holdsContent() {
		diff, err := d.contentDiff()
		if err != nil {
			return err
		}
		d.Set("diff", diff)
	}
	return d.put()
}

// fragmentReads returns the operations that read the fragments, in order.
func fragmentReads(t *plugin.Task) ([]protocol.Op, error) {
	src := t.String("src")
	re, err := pyre.Compile(t.String("regexp"), 0)
	if err != nil {
		return nil, errors.New("Invalid Regexp (" + err.Error() + `) in "` + t.String("regexp") + `"`)
	}
	ops := []protocol.Op{statOp(src), {Op: protocol.OpList, Path: fileattr.Join(src, ""), Depth: 1, Follow: true}}
	if !t.Bool("remote_src") {
		ops = []protocol.Op{{Op: protocol.OpSource, Option: "src", Name: "files", Raw: !t.Bool("decrypt"), Follow: true}}
	}
	results, err := t.Do(ops...)
	switch top := results[0]; {
	case top.Error == nil && !top.Info.Exists():
		return nil, errors.New("Source (" + src + ") does not exist")
	case top.Error == nil && top.Info.Type != protocol.TypeDir:
		return nil, errors.New("Source (" + src + ") is not a directory")
	case err != nil:
		return nil, err
	}
	var reads []protocol.Op
	for _, entry := range results[len(ops)-1].Entries {
		if entry.Type != protocol.TypeFile || strings.Contains(entry.Path, "/") || entry.Path[0] == '.' && t.Bool("ignore_hidden") {
			continue
		}
		match, err := re.Search(entry.Path)
		switch {
		case err != nil:
			return nil, err
		case match != nil && entry.Handle != 0:
			reads = append(reads, protocol.Op{Op: protocol.OpRead, Handle: entry.Handle})
		case match != nil:
			reads = append(reads, protocol.Op{Op: protocol.OpRead, Path: fileattr.Join(src, entry.Path)})
		}
	}
	return reads, nil
}

// joinFragments starts each fragment on a new line, below the delimiter.
func joinFragments(fragments [][]byte, delimiter string) []byte {
	var joined []byte
	for i, fragment := range fragments {
		if i > 0 && !bytes.HasSuffix(fragments[i-1], []byte("\n")) {
			joined = append(joined, '\n')
		}
		if i > 0 {
			joined = append(joined, delimiter...)
		}
		joined = append(joined, fragment...)
	}
	return joined
}

// unescape reads backslash escapes, and leaves a backslash that starts none.
func unescape(text string) string {
	var out []byte
	for text != "" {
		if text[0] == '\\' && !strings.HasPrefix(text, `\u`) && !strings.HasPrefix(text, `\U`) {
			if char, _, rest, err := strconv.UnquoteChar(text, '"'); err == nil {
				out, text = append(out, byte(char)), rest
				continue
			}
		}
		out, text = append(out, text[0]), text[1:]
	}
	return string(out)
}
