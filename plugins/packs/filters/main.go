// Filters is the pack of filters and tests that nearly every run loads.
package main

import (
	"github.com/wasible/wasible/plugins/filters"
	"github.com/wasible/wasible/plugins/filters/ip"
)

func init() {
	filters.Register()
	ip.Register()
}

func main() {}
