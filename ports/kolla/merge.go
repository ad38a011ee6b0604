package main

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func mergeConfigs(t *plugin.Task) error {
	var merged iniFile
	err := eachSource(t, func(source string) error {
		file, err := parseINI(source)
		if err == nil {
			merged.override(file)
		}
		return err
	})
	if err != nil {
		return err
	}
	if t.Bool("whitespace") {
		return install(t, merged.format(" "))
	}
	return install(t, merged.format(""))
}

func mergeYAML(t *plugin.Task) error {
	merged := &value.Dict{}
	err := eachSource(t, func(source string) error {
		document, err := t.Filter("from_yaml", nil, source)
		if err != nil || !value.Truthy(document) {
			return err
		}
		return mergeInto(merged, document, t.Bool("extend_lists"))
	})
	if err != nil {
		return err
	}
	dumped, err := t.Filter("to_yaml", value.NewDict("default_flow_style", false), merged)
	if err != nil {
		return err
	}
	return install(t, text(dumped))
}

func mergeInto(merged *value.Dict, later value.Value, extendLists bool) error {
	overrides, ok := later.(*value.Dict)
	if !ok {
		return fmt.Errorf("only a dict can be merged, not %s", value.TypeName(later))
	}
	for key, v := range overrides.All() {
		old, had := merged.Get(key)
		switch v := v.(type) {
		case *value.Dict:
			if inner, ok := old.(*value.Dict); ok {
				if err := mergeInto(inner, v, extendLists); err != nil {
					return err
				}
				continue
			}
		case *value.List:
			if list, ok := old.(*value.List); ok && extendLists {
				list.Items = append(list.Items, v.Items...)
				continue
			} else if had && extendLists {
				return fmt.Errorf("the list under %s cannot extend %s", value.Repr(key), value.TypeName(old))
			}
		}
		merged.Set(key, v)
	}
	return nil
}

// eachSource renders the sources that exist, in order.
func eachSource(t *plugin.Task, use func(source string) error) error {
	count := 1
	if list, ok := value.AsSlice(t.Options.At("sources")); ok {
		count = len(list)
	}
	for i := range count {
		rendered, err := t.One(protocol.Op{Op: protocol.OpRender, Option: "sources", Index: i})
		if plugin.Code(err) == protocol.NotFound {
			continue
		} else if err != nil {
			return err
		}
		read, err := t.One(protocol.Op{Op: protocol.OpRead, Handle: rendered.Handle})
		if err == nil {
			err = use(string(read.Data))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", rendered.Path, err)
		}
	}
	return nil
}

// install gives dest this content and the attributes that the task asks for.
func install(t *plugin.Task, content string) error {
	mode, err := parseMode(t.Options.At("mode"))
	if err != nil {
		return err
	}
	dest, checksum := t.String("dest"), fmt.Sprintf("%x", sha1.Sum([]byte(content)))
	old, err := t.One(protocol.Op{Op: protocol.OpRead, Path: dest})
	if err != nil && plugin.Code(err) != protocol.NotFound {
		return err
	}
	t.Result.Update(value.NewDict("changed", false, "dest", dest, "checksum", checksum))
	change := protocol.Op{Op: protocol.OpAttrs, Path: dest, Mode: mode, Owner: t.String("owner"), Group: t.String("group")}
	if old.Digest != checksum {
		change.Op, change.Data, change.Backup = protocol.OpWrite, []byte(content), t.Bool("backup")
		t.AddDiff(dest, string(old.Data), content)
	} else {
		change.Follow = true
		if hasAttributes(old.Info, &change) {
			describeFile(t, old.Info)
			return nil
		}
	}
	if !t.Check {
		done, err := t.One(change)
		if err != nil {
			return err
		}
		describeFile(t, done.Info)
		if done.Backup != "" {
			t.Set("backup_file", done.Backup)
		}
	}
	t.Changed()
	return nil
}

func parseMode(v value.Value) (*int, error) {
	if text(v) == "" {
		return nil, nil
	}
	bits, isNumber := v.(int64)
	var err error
	if !isNumber {
		bits, err = strconv.ParseInt(strings.TrimPrefix(text(v), "0o"), 8, 32)
	}
	if err != nil || bits < 0 || bits > 0o7777 {
		return nil, fmt.Errorf("mode must be octal, such as '0660', not %s", value.Repr(v))
	}
	return new(int(bits)), nil
}

func hasAttributes(info *protocol.FileInfo, wanted *protocol.Op) bool {
	is := func(wanted, name string, id int) bool {
		return wanted == "" || wanted == name || wanted == strconv.Itoa(id)
	}
	return (wanted.Mode == nil || *wanted.Mode == info.Mode) &&
		is(wanted.Owner, info.Owner, info.UID) && is(wanted.Group, info.Group, info.GID)
}

func describeFile(t *plugin.Task, info *protocol.FileInfo) {
	t.Result.Update(value.NewDict("state", "file", "size", info.Size, "mode", fmt.Sprintf("%04o", info.Mode),
		"uid", int64(info.UID), "owner", cmp.Or(info.Owner, strconv.Itoa(info.UID)),
		"gid", int64(info.GID), "group", cmp.Or(info.Group, strconv.Itoa(info.GID))))
}
