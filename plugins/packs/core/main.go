// Core is the pack of the commonest modules.
package main

import (
	"github.com/wasible/wasible/plugins/modules/edit"
	"github.com/wasible/wasible/plugins/modules/files"
)

func init() {
	edit.Register()
	files.Register()
}

func main() {}
