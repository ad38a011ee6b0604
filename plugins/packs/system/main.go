// The system pack manages packages, services and kernel settings.
package main

import (
	_ "github.com/wasible/wasible/plugins/internal/park" // tasks share instances
	"github.com/wasible/wasible/plugins/modules/packages"
	"github.com/wasible/wasible/plugins/modules/services"
	"github.com/wasible/wasible/plugins/modules/system"
)

func init() {
	packages.Register()
	services.Register()
	system.Register()
}

func main() {}
