package fallback

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/remote/shell"
	"github.com/wasible/wasible/internal/shlex"
)

//go:embed sh
var sources embed.FS

// library is the text of the functions that every shell is given.
var library = sync.OnceValue(func() string {
	scratches := `"` + strings.Join(operation.ScratchFolders("${TMPDIR-}", "${HOME-}"), `" "`) + `"`
	return fmt.Sprintf("_managers='%s' _grace=%.0f _scratches='%s'\n", strings.Join(operation.PackageManagers, " "), operation.Grace.Seconds(), scratches) +
		source("frame.sh") + "_records=" + shlex.Quote(source("records.sh")) + "\neval \"$_records\"\n" +
		source("queries.sh") + source("changes.sh") + source("exec.sh")
})

func source(name string) string {
	text, err := sources.ReadFile("sh/" + name)
	if err != nil {
		panic(err)
	}
	return shell.Minify(string(text))
}

var invoke = shell.Invoke

func flag(on bool) string {
	if on {
		return "1"
	}
	return "0"
}

func number(n int64) string { return strconv.FormatInt(n, 10) }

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

// callersPath undoes shellPath on a path that was made from given.
func callersPath(made, given string) string {
	if suffix, found := strings.CutPrefix(made, shellPath(given)); found {
		return given + suffix
	}
	if strings.HasPrefix(given, "/") {
		return made
	}
	return strings.TrimPrefix(made, "./")
}
