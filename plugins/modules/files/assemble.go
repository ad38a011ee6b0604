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
	spec, err := fileattr.FromTask(t)
	if err != nil {
		return err
	}
	reads, err := fragmentReads(t)
	if err != nil {
		return err
	}
	d := newDelivery(t, spec, content{})
	results := spec.Inspect(d.dest, append(reads, d.queries()...)...)
	fragments := make([][]byte, len(reads))
	for i, result := range results[:len(reads)] {
		if result.Error != nil {
			return result.Error
		}
		fragments[i] = result.Data
	}
	d.content = fromBytes(joinFragments(fragments, unescape(t.String("delimiter"))))
	if err := d.run(results[len(reads):]); err != nil {
		return err
	}
	if diffs, _ := value.AsSlice(t.Result.At("diff")); len(diffs) == 1 {
		t.Set("diff", diffs[0])
	}
	if t.Bool("remote_src") {
		t.Result.Delete("diff")
		t.Set("src", t.String("src"))
		t.Set("msg", "OK")
	}
	return nil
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

// joinFragments starts each fragment on a new line, below the delimiter's own.
func joinFragments(fragments [][]byte, delimiter string) []byte {
	var joined []byte
	for i, fragment := range fragments {
		if i > 0 && !bytes.HasSuffix(fragments[i-1], []byte("\n")) {
			joined = append(joined, '\n')
		}
		if i > 0 && delimiter != "" {
			joined = append(joined, strings.TrimSuffix(delimiter, "\n")+"\n"...)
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
