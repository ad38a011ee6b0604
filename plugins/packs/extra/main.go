// Extra is the pack of the less common modules.
package main

import (
	_ "github.com/wasible/wasible/plugins/internal/park" // tasks share instances
	"github.com/wasible/wasible/plugins/modules/access"
	"github.com/wasible/wasible/plugins/modules/admin"
	"github.com/wasible/wasible/plugins/modules/archives"
	"github.com/wasible/wasible/plugins/modules/security"
	"github.com/wasible/wasible/plugins/modules/web"
)

func init() {
	web.Register()
	access.Register()
	admin.Register()
	security.Register()
	archives.Register()
}

func main() {}
