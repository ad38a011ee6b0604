// Extra is the pack of the less common modules.
package main

import (
	"github.com/wasible/wasible/plugins/modules/access"
	"github.com/wasible/wasible/plugins/modules/archives"
	"github.com/wasible/wasible/plugins/modules/web"
)

func init() {
	web.Register()
	access.Register()
	archives.Register()
}

func main() {}
