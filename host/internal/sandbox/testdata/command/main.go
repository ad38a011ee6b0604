// Command is a plain WASI program. It answers with its input, unless that names a trick.
package main

import (
	"fmt"
	"io"
	"os"
	"strings"
)

var (
	runs  int
	hoard [][]byte
)

func main() {
	input, _ := io.ReadAll(os.Stdin)
	runs++
	_, err := os.ReadDir("/")
	for {
		switch string(input) {
		case `"loop"`:
		case `"hoard"`:
			hoard = append(hoard, make([]byte, 8<<20))
		case `"print"`:
			fmt.Print(strings.Repeat("x", 1<<16))
		case `"fail"`:
			fmt.Fprintln(os.Stderr, "it went wrong")
			os.Exit(3)
		case `"mumble"`:
			fmt.Print("no JSON")
			return
		default:
			fmt.Printf(`{"input": %s, "runs": %d, "shut_in": %t}`, input, runs, err != nil && len(os.Environ()) == 0)
			return
		}
	}
}
