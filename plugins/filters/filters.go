// Package filters holds the filters and tests of ansible.builtin that need no
// large library. The others are in package extra.
package filters

// Register adds the package's filters and tests to the plugin.
func Register() {
	registerLogic()
	registerText()
	registerRegex()
	registerEncodings()
	registerFormats()
	registerLists()
	registerSets()
	registerDicts()
	registerNumbers()
	registerRandom()
	registerPaths()
	registerController()
	registerURLs()
	registerDates()
	registerResults()
	registerVersions()
}
