package files

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// maxSearchBatch bounds the bytes that one batch reads to search them.
const maxSearchBatch = 8 << 20

type search struct {
	*plugin.Task
	filter   *findFilter
	examined int
	skipped  *value.Dict
	warned   bool
	room     int // for matches, if the task has a limit
}

func find(t *plugin.Task) error {
	filter, err := findFilterFromTask(t)
	if err != nil {
		return err
	}
	if t.Has("limit") && t.Int("limit") <= 0 {
		return errors.New("limit cannot be " + t.String("limit") + " (use None for unlimited)")
	}
	s := &search{Task: t, filter: filter, skipped: value.NewDict(), room: t.Int("limit")}
	paths := t.Strings("paths")
	listings, err := s.list(paths)
	if err != nil {
		return err
	}
	files, message := value.NewList(), "All paths examined"
	for i, path := range paths {
		found, err := s.searchIn(path, listings[2*i].Info, listings[2*i+1])
		if plugin.Code(err) == protocol.Refused {
			return err
		}
		if err != nil {
			s.skip(path, err.Error())
		}
		for _, info := range found {
			fields := statFields(tidy(info.Path), &info)
			fields.Update(value.NewDict("pw_name", info.Owner, "gr_name", info.Group))
			if info.Checksum != "" {
				fields.Set("checksum", info.Checksum)
			}
			files.Items = append(files.Items, fields)
		}
		if s.room -= len(found); t.Has("limit") && s.room == 0 {
			message = "Limit of matches reached"
			break
		}
	}
	if s.warned {
		message = "Not all paths examined, check warnings for details"
	}
	t.Result.Update(value.NewDict("files", files, "msg", message, "matched", len(files.Items), "examined", s.examined, "skipped_paths", s.skipped))
	return nil
}

func (s *search) skip(path, cause string) {
	s.skipped.Set(path, cause)
	s.warned = true
	s.Warn("Skipped '" + path + "' path due to this access issue: " + cause + "\n")
}

// skipQuietly notes a folder that may not be read, of which Ansible gives no warning.
func (s *search) skipQuietly(path string) {
	s.skipped.Set(path, "[Errno 13] Permission denied: '"+path+"'")
}

// list returns a stat and a listing for each path, and tells the filter the target's time.
func (s *search) list(paths []string) ([]protocol.Result, error) {
	depth := 1
	if s.Bool("recurse") {
		depth = s.Int("depth")
		if depth > 0 {
			depth++ // Ansible counts the level below as examined
		}
	}
	var ops []protocol.Op
	for _, path := range paths {
		ops = append(ops, statOp(path), protocol.Op{Op: protocol.OpList, Path: fileattr.Join(path, ""), Depth: depth, Follow: s.Bool("follow")})
	}
	if s.filter.age == nil {
		results, _ := s.Do(ops...)
		return results, nil
	}
	results, _ := s.Do(append(ops, program.Query("date", "+%s.%N"))...)
	if failure := results[len(ops)].Error; failure != nil && failure.Code == protocol.NotFound {
		s.filter.now = controllerClock()
		return results, nil
	}
	clock := strings.TrimRight(string(results[len(ops)].Stdout), ".%N\n") // not every date knows %N
	var err error
	if s.filter.now, err = strconv.ParseFloat(clock, 64); err != nil {
		return nil, errors.New("cannot read the host's clock with date")
	}
	return results, nil
}

// unreached counts the entries in the folders that a walk has not entered when it stops at entries[at].
func unreached(entries []protocol.FileInfo, at int) int {
	folder := fileattr.Dir(entries[at].Path)
	for at < len(entries) && fileattr.Dir(entries[at].Path) == folder {
		at++
	}
	return len(entries) - at
}

func (s *search) searchIn(path string, top *protocol.FileInfo, listing protocol.Result) ([]protocol.FileInfo, error) {
	if listing.Error != nil && (listing.Error.Code == protocol.Refused || is(top, protocol.TypeDir) && top.Readable) {
		return nil, listing.Error
	}
	if !is(top, protocol.TypeDir) {
		return nil, errors.New("'" + path + "' is not a directory")
	}
	if !top.Readable {
		s.skipQuietly(path)
		return nil, nil
	}
	s.skipClosed(path, listing.Entries)
	s.examined += len(listing.Entries)
	var found []protocol.FileInfo
	slices.SortStableFunc(listing.Entries, walkOrder)
	s.unfollow(path, listing.Entries)
	for i, entry := range listing.Entries {
		if depth := s.Int("depth"); depth != 0 && strings.Count(entry.Path, "/") >= depth {
			continue
		}
		entry.Path = fileattr.Join(path, entry.Path)
		admitted, err := s.filter.admits(&entry)
		if err != nil {
			s.examined -= unreached(listing.Entries, i)
			return found, err
		}
		if admitted {
			found = append(found, entry)
		}
	}
	var err error
	if s.filter.contains != nil && s.String("file_type") == "file" {
		found, err = s.keepContaining(found)
	}
	if s.Has("limit") && len(found) >= s.room {
		found = found[:s.room]
		last := slices.IndexFunc(listing.Entries, func(entry protocol.FileInfo) bool { return fileattr.Join(path, entry.Path) == found[s.room-1].Path })
		s.examined -= unreached(listing.Entries, last)
	}
	if s.Bool("get_checksum") {
		s.addChecksums(found)
	}
	return found, err
}

// tidy is how Ansible shows what it has found: without ".", ".." or doubled slashes.
func tidy(name string) string { return path.Clean(name) }

// walkOrder is that of Python's os.walk: a folder's files, then its folders, then what is in each of those.
func walkOrder(a, b protocol.FileInfo) int {
	if order := compareFolders(a.Path, b.Path); order != 0 {
		return order
	}
	switch aIsDir, bIsDir := a.Type == protocol.TypeDir, b.Type == protocol.TypeDir; {
	case aIsDir == bIsDir:
		return 0
	case aIsDir:
		return 1
	}
	return -1
}

// compareFolders orders two paths by their folders. As each ends in a slash, those below one stay together.
func compareFolders(a, b string) int {
	return strings.Compare(a[:strings.LastIndexByte(a, '/')+1], b[:strings.LastIndexByte(b, '/')+1])
}

// unfollow makes the entries for links that were followed describe the links themselves.
func (s *search) unfollow(dir string, entries []protocol.FileInfo) {
	var links []*protocol.FileInfo
	var ops []protocol.Op
	for i := range entries {
		if entry := &entries[i]; entry.LinkTarget != "" && entry.Type != protocol.TypeLink {
			links, ops = append(links, entry), append(ops, lstatOp(fileattr.Join(dir, entry.Path)))
		}
	}
	if len(ops) == 0 {
		return
	}
	results, _ := s.Do(ops...)
	for i, result := range results {
		if result.Info.Exists() {
			result.Info.Path = links[i].Path
			*links[i] = *result.Info
		}
	}
}

// skipClosed reports the folders that showed nothing because they cannot be read or entered.
func (s *search) skipClosed(path string, entries []protocol.FileInfo) {
	filled := map[string]bool{}
	for _, entry := range entries {
		filled[fileattr.Dir(entry.Path)] = true
	}
	var doubtful []protocol.Op
	for _, entry := range entries {
		if s.Bool("recurse") && entry.Type == protocol.TypeDir && entry.Mode&0o555 != 0o555 && !filled[entry.Path] {
			doubtful = append(doubtful, statOp(fileattr.Join(path, entry.Path)))
		}
	}
	results, _ := s.Do(doubtful...)
	for i, result := range results {
		if result.Info.Exists() && !result.Info.Readable {
			s.skipQuietly(doubtful[i].Path)
		} else if result.Info.Exists() && !result.Info.Executable {
			s.skip(doubtful[i].Path, "[Errno 13] Permission denied: '"+doubtful[i].Path+"'")
		}
	}
}

func (s *search) addChecksums(found []protocol.FileInfo) {
	ops := make([]protocol.Op, len(found))
	for i, info := range found {
		ops[i] = protocol.Op{Op: protocol.OpStat, Path: info.Path, Checksum: s.String("checksum_algorithm")}
	}
	results, _ := s.Do(ops...) // a file that cannot be read has none
	for i, result := range results {
		if result.Info != nil {
			found[i].Checksum = result.Info.Checksum
		}
	}
}

// fromLatin1 needs no iconv, which lacks Python's usual name for the encoding.
func fromLatin1(data []byte) string {
	runes := make([]rune, len(data))
	for i, b := range data {
		runes[i] = rune(b)
	}
	return string(runes)
}

func (s *search) keepContaining(files []protocol.FileInfo) (kept []protocol.FileInfo, err error) {
	encoding := s.String("encoding")
	latin1 := slices.Contains([]string{"latin-1", "latin_1", "latin"}, strings.ToLower(encoding))
	converts := !latin1 && !slices.Contains([]string{"", "utf-8", "utf8"}, strings.ToLower(encoding))
	for len(files) > 0 {
		var reads []protocol.Op
		for size := int64(0); len(reads) < len(files) && size < maxSearchBatch; {
			file := files[len(reads)]
			read := protocol.Op{Op: protocol.OpRead, Path: file.Path}
			if converts {
				read = program.Query("iconv", "-f", encoding, "-t", "UTF-8", fileattr.Operand(file.Path))
			}
			reads, size = append(reads, read), size+file.Size
		}
		results, _ := s.Do(reads...)
		for i, result := range results {
			text := string(result.Data) + string(result.Stdout)
			if latin1 {
				text = fromLatin1(result.Data)
			}
			switch {
			case converts && result.Error != nil:
				return kept, result.Error
			case strings.Contains(string(result.Stderr), "conversion"):
				return kept, errors.New("unknown encoding: " + encoding)
			case result.RC != 0 || encoding != "" && !utf8.ValidString(text):
				return kept, errors.New("Failed to read the file " + files[i].Path + " due to an encoding error. current encoding: " + encoding)
			}
			if matched, err := s.filter.matchesContent(text); err != nil {
				return kept, err
			} else if matched && result.Error == nil {
				kept = append(kept, files[i])
			}
		}
		files = files[len(reads):]
	}
	return kept, nil
}
