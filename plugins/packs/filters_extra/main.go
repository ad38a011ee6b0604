// Filters_extra is the pack of filters that are large or seldom used.
package main

import "github.com/wasible/wasible/plugins/filters/extra"

func init() { extra.Register() }

func main() {}
