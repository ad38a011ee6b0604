// Reference writes the page that lists every built-in to the file that it is given.
package main

import (
	"fmt"
	"os"

	"github.com/wasible/wasible/host/internal/plugindoc"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: reference FILE")
		os.Exit(2)
	}
	catalog, err := plugindoc.NewCatalog()
	if err == nil {
		err = os.WriteFile(os.Args[1], []byte(catalog.Reference()), 0o644)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "reference:", err)
		os.Exit(1)
	}
}
