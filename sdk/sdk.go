// Package sdk holds the SDKs' sources, which "wasible plugin new" copies into a plugin's folder.
package sdk

import "embed"

// Sources has a folder for each language. The Go SDK also needs protocol and value.
//
//go:embed go protocol value rust/Cargo.toml rust/src c/*.[ch] assemblyscript/*.ts
var Sources embed.FS
