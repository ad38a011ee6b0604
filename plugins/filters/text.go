package filters

import (
	"errors"
	"strconv"
	"strings"
	"unicode"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerText() {
	define.Filter("quote", "a", quote)
	define.Filter("split", "text, sep=None, maxsplit=-1", split)
	define.Filter("comment", "text, style='plain', **", comment)
}

func quote(a *define.Args) (value.Value, error) {
	if a.Value("a") == nil {
		return "''", nil
	}
	return shlex.Quote(a.Text("a")), nil
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || (r >= 0x1c && r <= 0x1f) }

func split(a *define.Args) (value.Value, error) {
	text, limit := a.String("text"), a.Int("maxsplit")
	if limit < 0 || limit > len(text) {
		limit = len(text)
	}
	if a.Value("sep") != nil {
		if a.String("sep") == "" {
			return nil, errors.New("empty separator")
		}
		return value.Strings(strings.SplitN(text, a.String("sep"), limit+1)), nil
	}
	var words []string
	for {
		text = strings.TrimLeftFunc(text, isSpace)
		if text == "" {
			return value.Strings(words), nil
		}
		end := strings.IndexFunc(text, isSpace)
		if end < 0 || len(words) == limit {
			end = len(text)
		}
		words, text = append(words, text[:end]), text[end:]
	}
}

func commentStyle(name string) (beginning, decoration, end string, err error) {
	switch name {
	case "plain":
		return "", "# ", "", nil
	case "erlang":
		return "", "% ", "", nil
	case "c":
		return "", "// ", "", nil
	case "cblock":
		return "/*", " * ", " */", nil
	case "xml":
		return "<!--", " - ", "-->", nil
	}
	return "", "", "", errors.New("unknown comment style " + value.Repr(name) + ": use plain, erlang, c, cblock or xml")
}

func comment(a *define.Args) (value.Value, error) {
	beginning, decoration, end, err := commentStyle(a.Text("style"))
	if err != nil {
		return nil, err
	}
	option := func(name, fallback string) string {
		switch v, ok := a.Keywords.Get(name); {
		case !ok:
			return fallback
		case v == nil:
			return ""
		default:
			return value.Str(v)
		}
	}
	repeat := func(line, countName string) string {
		count, err := strconv.Atoi(option(countName, "1"))
		if err != nil || count > maxItems {
			a.Fail(errors.New(countName + " must be a whole number, at most " + strconv.Itoa(maxItems)))
			return ""
		}
		return strings.Repeat(line, max(count, 0))
	}
	newline, decoration := option("newline", "\n"), option("decoration", decoration)
	bare := strings.TrimRightFunc(decoration, isSpace)

	var out strings.Builder
	beginning = option("beginning", beginning)
	if beginning != "" {
		out.WriteString(beginning + newline)
	}
	if prefix := option("prefix", bare); prefix == newline {
		out.WriteString(repeat(newline, "prefix_count"))
	} else if prefix != "" {
		out.WriteString(repeat(prefix+newline, "prefix_count"))
	}
	body := decoration + strings.ReplaceAll(a.String("text"), newline, newline+decoration)
	out.WriteString(strings.ReplaceAll(body, decoration+newline, bare+newline))
	out.WriteString(repeat(newline+option("postfix", bare), "postfix_count"))
	end = option("end", end)
	if end != "" {
		out.WriteString(newline + end)
	}
	return out.String(), nil
}
