package approval

import (
	"strings"

	"github.com/wasible/wasible/host/internal/python/packages"
)

// wellKnown are the only distributions that are fetched for an import without the operator naming them.
// Anyone can publish a package under any other name that a plugin happens to import.
var wellKnown = map[string]string{
	"boto3": "boto3", "botocore": "botocore", "dateutil": "python-dateutil", "dns": "dnspython", "docker": "docker", "hvac": "hvac",
	"jinja2": "Jinja2", "jmespath": "jmespath", "jsonpatch": "jsonpatch", "kubernetes": "kubernetes", "markupsafe": "MarkupSafe",
	"netaddr": "netaddr", "packaging": "packaging", "passlib": "passlib", "pymysql": "PyMySQL", "pytz": "pytz", "redis": "redis",
	"requests": "requests", "urllib3": "urllib3", "xmltodict": "xmltodict", "yaml": "PyYAML",
}

// optionalC are the libraries in C that serve only some options of the plugins that try to import them, or for which those have a pure stand-in.
var optionalC = strings.Fields("MySQLdb OpenSSL gssapi kerberos nacl paramiko")

// replacedBy has the libraries in C that a plugin tries first, each with the one that it then takes, for which there is a stand-in.
var replacedBy = map[string]string{"psycopg": "psycopg2"}

// Distribution returns the well-known distribution that has a name or provides it as an import, or "".
func Distribution(name string) string {
	for module, distribution := range wellKnown {
		if name == module || packages.Normal(name) == packages.Normal(distribution) {
			return distribution
		}
	}
	if packages.Normal(name) == packages.CoreName {
		return packages.CoreName
	}
	return ""
}
