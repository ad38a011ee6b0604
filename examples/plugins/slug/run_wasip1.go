//go:build extism

package main

import (
	"github.com/wasible/wasible/examples/plugins/slug/extism"
	"github.com/wasible/wasible/sdk/go/plugin"
)

//go:wasmexport wasible_run
func run() int32 {
	extism.Output(plugin.Handle(extism.Input(), extism.Host))
	return 0
}
