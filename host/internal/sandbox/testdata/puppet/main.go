// Puppet is a plugin that does whatever its options say, through either ABI.
package main

import (
	"bytes"
	"os"
	"strings"
	"time"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func main() {}

var (
	remembered value.Value
	hoard      [][]byte
)

// serve sends each of "batches", then plays "trick", then answers with
// "response" or else with the results and the request.
func serve(wire []byte) []byte {
	var request protocol.Request
	if err := protocol.Parse(wire, &request); err != nil {
		panic(err)
	}
	results := sendBatches(request.Options.At("batches"))
	play(value.Str(request.Options.At("trick")))
	if response, ok := request.Options.At("response").(string); ok {
		return []byte(response)
	}
	echo, _ := protocol.ParseValue(wire)
	result := value.NewDict("results", results, "request", echo, "remembered", remembered)
	remembered = request.Options.At("remember")
	response, _ := protocol.Append(nil, &protocol.Response{Value: result})
	return response
}

// sendBatches puts the path of the first result, such as a temporary folder, in place of FIRST.
func sendBatches(batches value.Value) *value.List {
	all, first := value.NewList(), ""
	items, _ := value.AsSlice(batches)
	for _, ops := range items {
		batch, _ := protocol.AppendValue(nil, value.NewDict("ops", ops))
		reply, _ := protocol.ParseValue(host(bytes.ReplaceAll(batch, []byte("FIRST"), []byte(first))))
		results, _ := value.AsSlice(reply.(*value.Dict).At("results"))
		all.Items = append(all.Items, results...)
		if len(all.Items) > 0 {
			first = value.Str(all.Items[0].(*value.Dict).At("path"))
		}
	}
	return all
}

func play(trick string) {
	for {
		switch trick {
		case "loop":
		case "sleep":
			time.Sleep(time.Hour)
		case "hoard":
			hoard = append(hoard, make([]byte, 8<<20))
		case "print":
			os.Stdout.WriteString(strings.Repeat("x", 1<<16))
		case "shout":
			shout(2 << 20)
		case "call":
			host([]byte(`{"ops":[]}`))
		case "garble":
			host([]byte(`{"ops":[{"op":`))
		case "pointer":
			badPointer()
		case "panic":
			panic("the strings are tangled")
		case "exit":
			os.Exit(0)
		case "wasi":
			if _, err := os.ReadDir("/"); err == nil || len(os.Environ()) > 0 {
				return
			}
			panic("no files and no environment")
		default:
			return
		}
	}
}
