package remote

import (
	"crypto/rand"
	"embed"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/wasible/wasible/internal/shlex"
)

//go:embed sh
var sources embed.FS

// library is the text of the functions that every kept shell is given.
var library = sync.OnceValue(func() string {
	helper := ""
	if os.Getenv("WASIBLE_NO_PERL") == "" {
		helper = source("helper.pl")
	}
	return source("helper.sh") + "_helper_text=" + shlex.Quote(helper) + "\n" + source("frame.sh") +
		"_records=" + shlex.Quote(source("records.sh")) + "\neval \"$_records\"\n" +
		source("queries.sh") + source("changes.sh") + source("exec.sh")
})

func source(name string) string {
	text, err := sources.ReadFile("sh/" + name)
	if err != nil {
		panic(err)
	}
	var kept strings.Builder
	for line := range strings.Lines(string(text)) {
		line = strings.TrimLeft(line, "\t")
		if line != "\n" && line[0] != '#' {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// invoke is a call of a library function. Users' text enters a script only as
// a word quoted by shlex, or through printer or globWord.
func invoke(function string, args ...string) string {
	if len(args) == 0 {
		return function
	}
	return function + " " + shlex.Join(args)
}

func flag(on bool) string {
	if on {
		return "1"
	}
	return "0"
}

func number(n int64) string { return strconv.FormatInt(n, 10) }

func randomName() string { return strings.ToLower(rand.Text()[:12]) }

// shellPath is a path as the library wants it: with a slash in it, but no
// double one, and no way to be taken for an option.
func shellPath(path string) string {
	if !strings.HasPrefix(path, "/") {
		path = "./" + path
	}
	for strings.Contains(path, "//") {
		path = strings.ReplaceAll(path, "//", "/")
	}
	return path
}

// splitPath returns the folder of a path, as the library wants it, and the name in it.
func splitPath(path string) (folder, name string) {
	path = shellPath(path)
	i := strings.LastIndexByte(path, '/')
	return path[:i], path[i+1:]
}

// printer returns commands that print data, using only the printf builtin.
func printer(data []byte) string {
	// Where printf is a program after all, an argument may have 128 KiB.
	const chunk = 24 << 10
	var script strings.Builder
	script.Grow(len(data) + len(data)/4 + 16)
	script.WriteString("printf '")
	for i, b := range data {
		if i > 0 && i%chunk == 0 {
			script.WriteString("' && printf '")
		}
		plain := b == '\n' || b >= ' ' && b <= '~' && b != '\'' && b != '\\' && b != '%'
		if plain && (b != '-' || i%chunk != 0) {
			script.WriteByte(b)
		} else {
			script.Write([]byte{'\\', '0' + b>>6, '0' + b>>3&7, '0' + b&7})
		}
	}
	script.WriteByte('\'')
	return script.String()
}

// globWord quotes all of a pattern but its wildcards.
func globWord(pattern string) string {
	var word strings.Builder
	for i := 0; i < len(pattern); i++ {
		b := pattern[i]
		if b == '\\' && i+1 < len(pattern) {
			i++
			word.WriteString(quoteByte(pattern[i]))
		} else if isNameByte(b) || strings.IndexByte("*?[]!-:./", b) >= 0 {
			word.WriteByte(b)
		} else {
			word.WriteString(quoteByte(b))
		}
	}
	return word.String()
}

func quoteByte(b byte) string {
	if b == '\'' {
		return `\'`
	}
	return string([]byte{'\'', b, '\''})
}

func isNameByte(b byte) bool {
	return b == '_' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

// isName reports whether a shell can have a variable of this name.
func isName(name string) bool {
	for i := range len(name) {
		if !isNameByte(name[i]) {
			return false
		}
	}
	return name != "" && (name[0] < '0' || name[0] > '9')
}
