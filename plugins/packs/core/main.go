// Core is the pack of the commonest modules.
package main

import (
	_ "github.com/wasible/wasible/plugins/internal/park" // tasks share instances
	"github.com/wasible/wasible/plugins/modules/accounts"
	"github.com/wasible/wasible/plugins/modules/commands"
	"github.com/wasible/wasible/plugins/modules/edit"
	"github.com/wasible/wasible/plugins/modules/facts"
	"github.com/wasible/wasible/plugins/modules/files"
)

func init() {
	accounts.Register()
	commands.Register()
	edit.Register()
	facts.Register()
	files.Register()
}

func main() {}
