// Package extra holds the filters that are large or seldom used, so that most
// runs need not load them.
package extra

// Register adds the package's filters to the plugin.
func Register() {
	registerYAML()
	registerSecrets()
	registerCommunity()
	registerDurations()
}
