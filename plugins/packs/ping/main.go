// Ping is the first thing that people run, before anything is compiled, so it has a pack that is quick to compile.
package main

import "github.com/wasible/wasible/plugins/modules/ping"

func init() { ping.Register() }

func main() {}
