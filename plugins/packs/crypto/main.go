// Crypto is the pack of the modules and filters of community.crypto.
// Its tasks share no instance, since one that makes a key would hold up the others.
//
// Old keys are still read and checked, though none so short is made.
//
//go:debug rsa1024min=0
package main

import (
	filters "github.com/wasible/wasible/plugins/filters/certificates"
	modules "github.com/wasible/wasible/plugins/modules/certificates"
)

func init() {
	modules.Register()
	filters.Register()
}

func main() {}
