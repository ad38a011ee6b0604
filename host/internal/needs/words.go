package needs

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

var phrases = map[string]string{
	"read":               "read %s",
	"write":              "read and write %s",
	"links":              "make links",
	"setuid":             "make setuid and setgid files",
	"owners":             "give files to any owner and group",
	"exec":               "run %s",
	"shell":              "run a shell, or any command (its reason: %s)",
	"env":                "read or set the environment variable %s",
	"connect":            "connect to %s",
	"reconnect":          "drop the connection and wait for the host",
	"source":             "read the project's files that the task names in %s",
	"render":             "render the template that the task names in %s",
	"save":               "write on this machine, where the task says in %s",
	"controller.stat":    "on this machine, look at but not into %s",
	"controller.read":    "on this machine, read %s",
	"controller.env":     "on this machine, read the environment variable %s",
	"controller.connect": "from this machine, connect to %s",
	"controller.exec":    "on this machine, run %s",
	"vars":               "read the host's variable %s",
	"hostvars":           "read every host's variable %s",
	"facts":              "set the fact %s",
	"handover":           "hand the task over to the module %s",
	"filters":            "call the filter %s",
	"lookups":            "call the lookup %s",

	"controller.write":    "on this machine, read and write %s",
	"controller.temp":     "on this machine, use a temporary folder",
	"controller.settings": "read the setting %s",
	"controller.show":     "print lines in the run's output",
}

// The host fills these into a pattern, whatever a task says.
const (
	ProjectOption  = "_project"  // the folders of the project, its playbooks, its inventory and the task's roles
	SettingsOption = "_settings" // the paths that the operator's settings give a callback
)

var (
	wholeOption = regexp.MustCompile(`^\{\w+\}$`)
	anyOption   = regexp.MustCompile(`\{(\w+)\}`)
)

// String says in plain words what the item allows.
func (i Item) String() string {
	phrase := phrases[i.Need]
	if !strings.Contains(phrase, "%s") {
		return phrase
	}
	scope := value.Str(i.scope)
	command, isCommand := i.command()
	switch tree, isTree := strings.CutSuffix(scope, "/**"); {
	case isCommand:
		scope = commandWords(command)
	case isTree && tree == "{"+ProjectOption+"}":
		scope = "the project's files"
	case isTree && tree == "{"+SettingsOption+"}":
		scope = "the paths that your settings give it"
	case i.Need == "controller.settings" && scope == protocol.CoreSettings:
		return "read Ansible's own settings"
	case wholeOption.MatchString(scope):
		scope = "what the task names in " + scope
	case isTree && wholeOption.MatchString(tree):
		scope = "what the task names in " + tree + ", and all below it"
	case scope == "/**" || scope == "**":
		scope = "any file (" + scope + ")"
	case scope == "*":
		scope = "* (any)"
	case i.listed:
		scope = word(scope)
	}
	return fmt.Sprintf(phrase, Printable(scope))
}

func (i Item) command() (protocol.Command, bool) {
	fields, ok := i.scope.(*value.Dict)
	command := protocol.Command{Query: value.Truthy(fields.At("query"))}
	words, _ := value.AsSlice(fields.At("argv"))
	for _, w := range words {
		command.Argv = append(command.Argv, value.Str(w))
	}
	return command, ok
}

func commandWords(command protocol.Command) string {
	words := make([]string, len(command.Argv))
	for i, w := range command.Argv {
		words[i] = word(w)
	}
	text := "`" + strings.Join(words, " ") + "` with any input"
	if command.Query {
		text += ", in check mode too"
	}
	return text
}

func word(text string) string {
	if text == "" || strings.ContainsAny(text, " \"`") {
		return strconv.Quote(text)
	}
	return text
}

// Printable spells out the characters with which a plugin's text could repaint a terminal or forge a line.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// PrintableLines joins lines, each of which is made Printable.
func PrintableLines(lines []string) string {
	printable := make([]string, len(lines))
	for i, line := range lines {
		printable[i] = Printable(line)
	}
	return strings.Join(printable, "\n")
}

// Line is an item's String, with a flag if it puts the list at the top level.
func (l List) Line(i Item) string {
	if risk := l.risk(i); risk != "" {
		return i.String() + "  [!] " + risk
	}
	return i.String()
}
